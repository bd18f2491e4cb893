// The regions of an application, as its jobs get them and as their batches store them.
#pragma once

#include "server/store/kernels.hpp"
#include "server/store/measurements.hpp"

namespace crosstune::scheduler {

/// Gives the job all that is known of the application's regions.
void describe_regions(store::Connection& db, const std::string& application,
                      const store::Series& series, Job& job);

/// Stores each region as a kernel with its results, and completes the report with their versions.
void store_regions(store::Connection& db, const std::string& application,
                   const store::Series& series, JobKind kind, const Batch& batch,
                   ApplicationReport& report);

/// Whether another platform's best has yet to run in one of the series' regions.
bool has_unpaired_regions(store::Connection& db, const store::Series& series);

} // namespace crosstune::scheduler
