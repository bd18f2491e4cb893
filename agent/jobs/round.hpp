// Times a few variants side by side.
#pragma once

#include "agent/jobs/racer.hpp"
#include "tuner/statistics/platform_results.hpp"

#include <functional>

namespace crosstune::jobs {

/// Is called between the steps of a round, with the seconds that are left once that is known.
using BetweenSteps = std::function<void(std::optional<double> seconds_left)>;

/// Verifies the entrants that are not among `verified`, times all in interleaved passes, and
/// verifies them again. Those that are still in doubt against the leader get further passes.
statistics::Round time_round(Executor& executor, Racer& racer,
                             const std::vector<Settings>& entrants,
                             const std::vector<Settings>& verified, std::uint64_t seed,
                             const BetweenSteps& between);

/// A variant, and what runs it.
struct Side {
    Executor* executor;
    Settings settings;
};

/// Times the sides in turns in one new process after another, each of which gives one sample of
/// each. That covers what differs between processes, such as where their pages lie. It goes on
/// until the last side's ratio to the first is known well enough, or for about `patience`.
statistics::Round time_in_new_processes(const std::vector<Side>& sides, Seconds patience,
                                        std::uint64_t seed, const BetweenSteps& between);

} // namespace crosstune::jobs
