// Which agents are there.
#pragma once

#include "schema/protocol/job.hpp"
#include "server/scheduler/moment.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::scheduler {

Welcome welcome_agent(store::Connection& db, const Moment& moment, const Hello& hello);

/// Throws NotFound if it must say hello again.
void require_agent(store::Connection& db, const std::string& agent);

/// Notes a sign of life.
void touch_agent(store::Connection& db, const Moment& moment, const std::string& agent);

/// Its jobs are queued again.
void remove_agent(store::Connection& db, const std::string& agent);

/// Whether an agent of `moment.holder` is alive for the platform, and runs the kernel if one is
/// named.
bool is_served(store::Connection& db, const Moment& moment, const std::string& platform,
               const std::string& kernel = "");

} // namespace crosstune::scheduler
