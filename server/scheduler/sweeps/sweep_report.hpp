// The state of a sweep, which follows from its jobs.
#pragma once

#include "schema/reports/reports.hpp"
#include "server/scheduler/moment.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune {

/// Throws NotFound.
SweepReport report_sweep(Connection& db, Moment moment, std::int64_t sweep);

StatusReport report_status(Connection& db, const Moment& moment);

} // namespace crosstune
