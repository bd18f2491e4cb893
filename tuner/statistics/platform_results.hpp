// A platform's best, and all that follows from its interleaved rounds.
#pragma once

#include "schema/platform.hpp"
#include "schema/sweep.hpp"
#include "tuner/statistics/objective.hpp"
#include "tuner/statistics/statistics.hpp"

#include <functional>

namespace crosstune::statistics {

/// Settings within 2% of a platform's best are its near-ties.
inline constexpr double near_tie_efficiency = 0.98;

using Round = std::vector<Measurement>;

/// The cheapest correct entry that is `eligible`. If the incumbent is such an entry, only a
/// challenger whose paired interval excludes a tie replaces it.
std::optional<Settings> pick_winner(const Round& round, const std::optional<Settings>& incumbent,
                                    const std::function<bool(const Settings&)>& eligible,
                                    const Costs& costs = {});

/// Whether settings may win a round of this kind, on a platform whose kernel and best these are.
bool may_win(const Kernel& kernel, const Problem& problem, JobKind kind,
             const std::optional<Settings>& best, const Settings& settings);

/// Some settings and the best, from one round.
struct Pairing {
    const Measurement* best = nullptr;
    const Measurement* other = nullptr;
    Costs costs;

    /// The best's cost over the other's.
    [[nodiscard]] Ratio efficiency() const {
        return paired_ratio(costs.of_samples(*best), costs.of_samples(*other));
    }
    [[nodiscard]] Ratio gain() const { return Pairing{other, best, costs}.efficiency(); }
};

/// What one platform has shown for one kernel version and problem.
struct PlatformResults {
    Platform platform;
    std::optional<Settings> best;
    /// Oldest first.
    std::vector<Round> rounds;
    /// Settings whose latest measurement failed.
    std::map<Settings, Failure> failures;
    Costs costs;

    /// From the latest round in which both ran correctly.
    [[nodiscard]] std::optional<Pairing> pairing(const Settings& settings) const;
    /// Up to four other settings within 2% of the best, closest first.
    [[nodiscard]] std::vector<Settings> near_ties() const;
};

} // namespace crosstune::statistics
