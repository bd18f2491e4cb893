#pragma once

#include "agent/jobs/executors/executors.hpp"
#include "agent/jobs/job_runner.hpp"

namespace crosstune::jobs {

/// Finds an application's regions, tunes them all at once, and then times the whole application
/// with the changes and without. A cross-application only runs the other platforms' bests.
void run_application_job(const Job& job, const Assignment& assignment, const BatchSink& sink);

} // namespace crosstune::jobs
