// The state of a sweep, which follows from its jobs.
#pragma once

#include "schema/reports/reports.hpp"
#include "server/scheduler/moment.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::scheduler {

/// Throws NotFound.
SweepReport report_sweep(store::Connection& db, Moment moment, std::int64_t sweep);

StatusReport report_status(store::Connection& db, const Moment& moment);

} // namespace crosstune::scheduler
