#pragma once

#include "agent/jobs/executors/executor.hpp"
#include "schema/protocol/job.hpp"
#include "tuner/kernel/kernel.hpp"

#include <functional>

namespace crosstune::jobs {

/// Takes each batch as it is made. The last has `end` set.
using BatchSink = std::function<void(const Batch&)>;

/// Runs a job to its end. When it is interrupted or fails, the last batch still carries all that
/// was measured. `rival` runs the version of `job.rival`.
void run_job(const Job& job, const Kernel& kernel, const Platform& platform, Executor& executor,
             const BatchSink& sink, const std::stop_token& stop, Executor* rival = nullptr);

} // namespace crosstune::jobs
