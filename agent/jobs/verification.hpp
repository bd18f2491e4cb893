// Checks that take more than one call.
#pragma once

#include "agent/jobs/executors/executor.hpp"
#include "schema/protocol/job.hpp"

#include <functional>

namespace crosstune::jobs {

/// A variant that is wrong one call in ten passes so many once in 850 tries.
inline constexpr int least_checked_calls = 64;

/// Verifies call after call, from the first of a new process: `least_checked_calls`, and more of a
/// quick kernel. Returns the first failure, or `ok` with the number of calls as a metric.
/// `between` is called after each.
Measurement verify_many_calls(Executor& executor, const Settings& settings,
                              const std::function<void()>& between);

/// For a kernel whose answer is its default's output: why that cannot stand, or nothing. It runs
/// some of the points that were rejected again, to see how they differ.
std::optional<std::string> question_default(Executor& executor, const Settings& usual,
                                            const std::vector<Known>& points,
                                            const std::function<void()>& between);

} // namespace crosstune::jobs
