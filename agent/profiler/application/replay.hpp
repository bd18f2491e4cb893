#pragma once

#include "agent/profiler/application/journal.hpp"
#include "agent/profiler/application/venue.hpp"

namespace crosstune {

/// Does the launch once, with no counters.
LaunchRecord time_launch(const Venue& venue, const profiled_launch& launch);

/// Runs the passes that the metrics need, if what the launch writes is known, and then the launch
/// itself. Whatever becomes of the counters, it takes effect exactly once.
LaunchRecord count_launch(const Venue& venue, MetricSet& metrics, const profiled_launch& launch);

} // namespace crosstune
