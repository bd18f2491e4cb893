// Overviews of all that was measured, for the dashboard and for `explain`.
#pragma once

#include "schema/reports/explanation.hpp"
#include "schema/reports/summary.hpp"
#include "server/queries/results/selection.hpp"

namespace crosstune {

/// Its size hardly depends on how many measurements there are.
SummaryReport summarise(Connection& db, const Selection& selection);

/// Which parameters matter on each platform.
ExplanationReport explain_selection(Connection& db, const Selection& selection);

/// Of the latest version of every kernel that declares its work and is not itself a roof.
RatesReport list_rates(Connection& db);

} // namespace crosstune
