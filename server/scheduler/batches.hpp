#pragma once

#include "schema/job.hpp"
#include "server/scheduler/moment.hpp"
#include "server/store/sqlite.hpp"

namespace crosstune {

/// Stores a batch, unless it is stored already. Its measurements count even if its lease has
/// ended; what it says of the job counts only while the lease is current.
void store_batch(Connection& db, const Moment& moment, const Batch& batch);

} // namespace crosstune
