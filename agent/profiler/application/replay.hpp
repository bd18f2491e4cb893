#pragma once

#include "agent/profiler/application/journal.hpp"
#include "agent/profiler/application/launch_device.hpp"

namespace crosstune::profiler {

/// Does the launch once, with no counters.
LaunchRecord time_launch(const LaunchDevice& device, const profiled_launch& launch);

/// Puts back what a launch declares that it writes. Empty if it declares nothing, if no copy can be
/// made, or if running it again would gain nothing.
std::function<void()> shadow_for(const LaunchDevice& device, MetricSet& metrics,
                                 const profiled_launch& launch);

/// With `put_back`, runs the passes that the metrics need and then the launch itself. Without, the
/// launch runs exactly once, whatever becomes of the counters.
LaunchRecord count_launch(const LaunchDevice& device, MetricSet& metrics,
                          const profiled_launch& launch, const std::function<void()>& put_back);

} // namespace crosstune::profiler
