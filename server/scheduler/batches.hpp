// Storing the results that agents send.
#pragma once

#include "schema/protocol/job.hpp"
#include "server/scheduler/moment.hpp"
#include "server/store/kernels.hpp"
#include "server/store/measurements.hpp"

namespace crosstune::scheduler {

/// Picks the winner, and stores the round with it. See `Batch::incumbent`. Throws InputError.
void store_round(store::Connection& db, const store::StoredKernel& stored,
                 const store::Series& series, JobKind kind, const statistics::Round& round,
                 const RunContext& context, const std::optional<Settings>& incumbent = {});

/// The same for a winner that was timed again. While it is the best, it must beat the default
/// there.
void store_confirmation(store::Connection& db, const store::StoredKernel& stored,
                        const store::Series& series, const statistics::Round& round,
                        const RunContext& context);

/// Stores a batch, unless it is stored already. Its measurements count even if its lease has
/// ended; what it says of the job counts only while the lease is current.
void store_batch(store::Connection& db, const Moment& moment, const Batch& batch);

} // namespace crosstune::scheduler
