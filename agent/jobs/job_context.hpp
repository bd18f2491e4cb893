#pragma once

#include "agent/jobs/executors/executor.hpp"
#include "schema/protocol/job.hpp"

namespace crosstune::jobs {

/// The context for a job's measurements: the executor's, the node's files that it has built from so
/// far, and the present state of those that the stored results were built from. It may compile.
RunContext context_for(const Job& job, Executor& executor);

} // namespace crosstune::jobs
