// Storing the results that agents send.
#pragma once

#include "schema/protocol/job.hpp"
#include "server/scheduler/moment.hpp"
#include "server/store/kernels.hpp"
#include "server/store/measurements.hpp"

namespace crosstune {

/// Picks the winner, and stores the round with it. Throws InputError.
void store_round(Connection& db, const StoredKernel& stored, const Series& series, JobKind kind,
                 const Round& round, const RunContext& context);

/// Stores a batch, unless it is stored already. Its measurements count even if its lease has
/// ended; what it says of the job counts only while the lease is current.
void store_batch(Connection& db, const Moment& moment, const Batch& batch);

} // namespace crosstune
