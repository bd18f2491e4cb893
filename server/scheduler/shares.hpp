// Identical agents sharing one search. The agent that holds the job decides how it is split.
#pragma once

#include "schema/protocol/job.hpp"
#include "server/scheduler/moment.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::scheduler {

/// Fills in the job's share if it is one, and otherwise who is free to share it.
void describe_sharing(store::Connection& db, const Moment& moment, std::int64_t id,
                      const std::string& agent, Job& job);

/// Makes a job's result tell of its shares' work as its own.
void add_progress_of_shares(store::Connection& db, const Moment& moment, std::int64_t parent,
                            SweepResult& result);

} // namespace crosstune::scheduler
