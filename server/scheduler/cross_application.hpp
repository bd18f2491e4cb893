// Running each platform's best on the others. What is due is always worked out afresh from the
// stored rounds, so a crash or a cancelled sweep cannot leave a pair forgotten.
#pragma once

#include "server/store/kernels.hpp"
#include "server/store/measurements.hpp"

namespace crosstune::scheduler {

/// Queues a job on each platform that has settings still to meet, and makes the sweeps that
/// waited for `ended_job` wait for those too.
void queue_cross_application(store::Connection& db, const store::Series& changed,
                             std::int64_t ended_job);

/// The round that a destination owes, its own best and the default included; empty if none.
std::vector<Settings> cross_round(store::Connection& db, const store::StoredKernel& stored,
                                  const store::Series& destination,
                                  const std::vector<Settings>& requested);

/// Whether any of these, beside the default, has yet to meet the series' best.
bool has_unpaired(store::Connection& db, const Kernel& kernel, const store::Series& series,
                  const std::vector<Settings>& entrants);

} // namespace crosstune::scheduler
