// Handing jobs to agents, and taking them back from agents that fall silent.
#pragma once

#include "schema/protocol/job.hpp"
#include "server/scheduler/moment.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::scheduler {

/// Tuning comes before cross-application. Two jobs of one series are never out at once, so the
/// second starts from all that the first has measured.
std::optional<Job> lease_job(store::Connection& db, const Moment& moment, const std::string& agent,
                             const LeaseRequest& request);

/// A heartbeat is answered by the first, which only reads, and need not wait for the second.
HeartbeatReply check_leases(store::Connection& db, const std::string& agent,
                            const Heartbeat& heartbeat);
void renew_leases(store::Connection& db, const Moment& moment, const std::string& agent,
                  const Heartbeat& heartbeat);

} // namespace crosstune::scheduler
