// Sweeps that search for nothing: each job times some settings, and counts what they do.
#pragma once

#include "schema/protocol/job.hpp"
#include "schema/reports/profile.hpp"
#include "server/scheduler/sweeps/sweeps.hpp"

namespace crosstune::scheduler {

/// Only reads, and throws as `plan_sweep` does.
SweepPlan plan_profiling(store::Connection& db, const Moment& moment,
                         const ProfileRequest& request);

/// Queues a job for each of the plan's platforms, and returns the sweep's id. Throws InputError.
std::int64_t start_profiling(store::Connection& db, const Moment& moment, const SweepPlan& plan,
                             const ProfileRequest& request);

/// Fills in the variants and the metrics of the job with this id, and returns its kernel.
store::StoredKernel describe_profiling(store::Connection& db, std::int64_t id, Job& job);

/// Ties the job's profiles to these measurements, which have just been stored.
void note_profiled(store::Connection& db, std::int64_t job, std::int64_t series,
                   const std::vector<Measurement>& measurements);

/// Throws NotFound.
ProfileReport report_profiles(store::Connection& db, std::int64_t sweep);

} // namespace crosstune::scheduler
