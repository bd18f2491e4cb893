// How many samples a variant gets, and which variants reach the final round.
#pragma once

#include "schema/job.hpp"

#include <functional>

namespace crosstune {

struct Race {
    /// Times the variant so many more times.
    std::function<std::vector<double>(int count)> sample;
    /// The fastest time so far, if there is one.
    std::optional<double> leader_ns;
    /// How many times slower than before the device is right now, by a variant already timed.
    std::function<double()> slowdown;
};

/// A clearly slow variant gets 1 to 4 samples, a close one 9. Before one is dropped, the device
/// is checked: if a slow spell explains the gap, the samples are taken again.
std::vector<double> run_race(const Race& race);

/// The fastest few of the correct variants, fastest first.
std::vector<Known> choose_finalists(std::vector<Known> known);

/// How many interleaved passes a round gets, when one pass takes so long.
int passes_for(double pass_ns);

} // namespace crosstune
