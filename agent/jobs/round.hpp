// Times a few variants side by side.
#pragma once

#include "agent/jobs/racer.hpp"
#include "tuner/statistics/platform_results.hpp"

#include <functional>

namespace crosstune::jobs {

/// Is called between the steps of a round, with the seconds that are left once that is known.
using BetweenSteps = std::function<void(std::optional<double> seconds_left)>;

/// Verifies the entrants that are not among `verified`, times all in interleaved passes, and
/// verifies them again.
statistics::Round time_round(Executor& executor, Racer& racer,
                             const std::vector<Settings>& entrants,
                             const std::vector<Settings>& verified, std::uint64_t seed,
                             const BetweenSteps& between);

} // namespace crosstune::jobs
