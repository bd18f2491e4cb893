#pragma once

#include "schema/reports/summary.hpp"
#include "server/queries/selection.hpp"

namespace crosstune {

/// Its size hardly depends on how many measurements there are.
SummaryReport summarise(Connection& db, const Selection& selection);

/// Of the latest version of every kernel that declares its work and is not itself a roof.
RatesReport list_rates(Connection& db);

} // namespace crosstune
