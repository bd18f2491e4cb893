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

/// Less is no reason to leave the default or a best, or to prefer more changes to fewer.
inline constexpr double least_gain = 1.01;

/// The cheapest correct entry that is `eligible`. If the incumbent or else the default is such an
/// entry, only a challenger whose paired interval excludes a tie replaces it. Of a new winner and
/// those that tie with it, the one with the fewest changes from the default wins.
std::optional<Settings> pick_winner(const Round& round, const std::optional<Settings>& incumbent,
                                    const std::function<bool(const Settings&)>& eligible,
                                    const Costs& costs = {},
                                    const std::optional<Settings>& usual = {});

/// Those of the settings that `usual` lacks, or has another value for.
Settings changes_from(const Settings& usual, Settings settings);

/// Whether settings may win a round of this kind, on a platform whose kernel and best these are.
bool may_win(const Kernel& kernel, const Problem& problem, JobKind kind,
             const std::optional<Settings>& best, const Settings& settings);

/// Those that no other beats in both time and energy, the fastest first.
std::vector<FrontPoint> front_among(std::vector<FrontPoint> points);

/// Some settings and the best, from one round.
struct Pairing {
    const Measurement* best = nullptr;
    const Measurement* other = nullptr;
    Costs costs;

    /// The best's cost over the other's.
    [[nodiscard]] Ratio efficiency() const {
        return paired_ratio(costs.of_samples(*best), costs.of_samples(*other));
    }
    /// Its value alone, which is quicker.
    [[nodiscard]] double median_efficiency() const {
        return median(paired_ratios(costs.of_samples(*best), costs.of_samples(*other)));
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
    /// `pairing`, for all the settings that have one.
    [[nodiscard]] std::vector<Pairing> pairings() const;

    /// The same as `pairing`, but from the latest round in new processes if there is one. Its
    /// samples had no part in choosing the best from the others.
    [[nodiscard]] std::optional<Pairing> confirmed_pairing(const Settings& settings) const;
    /// Of all that ran in a round with its power measured, at the speed that gives the best this
    /// time.
    [[nodiscard]] std::vector<FrontPoint>
    front(double best_time_ns, const std::function<bool(const Settings&)>& eligible) const;
    /// Up to four other settings within 2% of the best, closest first.
    [[nodiscard]] std::vector<Settings> near_ties() const;
};

} // namespace crosstune::statistics
