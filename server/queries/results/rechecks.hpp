// Which bests are stale, and what checking them has found.
#pragma once

#include "schema/reports/reports.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::queries {

std::optional<Recheck> latest_recheck(store::Connection& db, std::int64_t series);

/// Up to 100 that are still to run, or that found a slowdown in the last 30 days.
std::vector<Recheck> list_rechecks(store::Connection& db, std::int64_t now_ms);

} // namespace crosstune::queries
