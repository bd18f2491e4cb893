// How many samples a variant gets, and which variants reach the final round.
#pragma once

#include "schema/protocol/job.hpp"
#include "tuner/statistics/objective.hpp"

#include <functional>

namespace crosstune::statistics {

/// The metric that says how many times slower than usual the device was during a race.
inline constexpr const char* slowdown_metric = "slowdown";

struct Race {
    /// Times the variant so many more times.
    std::function<std::vector<double>(int count)> sample;
    /// The lowest cost so far, if there is one.
    std::optional<double> leader;
    /// How many times slower than usual the device is right now, by a variant already timed.
    /// Unset if there is none.
    std::function<double()> slowdown;
    /// What the variant costs if it takes so long.
    std::function<double(double time_ns)> cost = std::identity{};
    /// Once three or more samples have taken so long together, it takes no more.
    std::optional<double> enough_ns;
};

struct RaceResult {
    std::vector<double> samples_ns;
    /// The median sample over this is the time that compares with other races'.
    double slowdown = 1;
};

/// A clearly slow variant gets 1 to 4 samples, a close one 9. The device is checked after every few
/// samples, and they are judged against that check, so that its drift favours nobody.
RaceResult run_race(const Race& race);

/// The best few of the correct variants, the best first.
std::vector<Known> choose_finalists(std::vector<Known> known, const Costs& costs = {});

/// Of those within 3% of the leader, the one with the fewest changes from the default.
Settings plainest_near(const Known& leader, const std::vector<Known>& known, const Settings& usual,
                       const Costs& costs);

/// Up to eight of those that no other beats in both time and energy, spread evenly over them.
std::vector<Settings> choose_front(const std::vector<Known>& known);

/// How many interleaved passes a round gets, when one pass takes so long.
int passes_for(double pass_ns);

} // namespace crosstune::statistics
