#pragma once

#include "agent/jobs/job_runner.hpp"

namespace crosstune::jobs {

/// Verifies and times the job's candidates, and then counts what each does. Throws as the executor
/// does, and has then sent no results.
void run_profile_job(const Job& job, Executor& executor, const BatchSink& sink);

} // namespace crosstune::jobs
