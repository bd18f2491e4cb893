// The agents, the queue and the sweeps as they are now.
#pragma once

#include "schema/reports/fleet.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::queries {

AgentsReport live_agents(store::Connection& db, std::int64_t now_ms);
QueueReport open_jobs(store::Connection& db, std::int64_t now_ms);

/// Newest first: the latest `limit` sweeps, and all older ones that have open jobs.
std::vector<std::int64_t> listed_sweeps(store::Connection& db, std::int64_t limit);

/// Cheap at any size of store, since every open page asks for it all the time.
Revision revision_of(store::Connection& db, std::int64_t now_ms);

} // namespace crosstune::queries
