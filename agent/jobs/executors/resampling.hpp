#pragma once

#include "agent/jobs/executors/executor.hpp"
#include "agent/monitor/gauges.hpp"

#include <memory>

namespace crosstune::jobs {

/// The same executor, whose samples are taken again if the device was disturbed, and marked if
/// that does not help. Their times play no part in it, so no variant is favoured. A variant's first
/// samples are medians, of `least_samples` or more in all.
std::unique_ptr<Executor> with_resampling(std::unique_ptr<Executor> executor, monitor::Gauge gauge,
                                          std::stop_token stop, int least_samples = 1);

/// The executor inside, for calls that no pause may come between. Any other executor is its
/// own.
Executor& without_resampling(Executor& executor);

} // namespace crosstune::jobs
