// Overviews of all that was measured, for the dashboard and for `explain`.
#pragma once

#include "schema/reports/explanation.hpp"
#include "schema/reports/summary.hpp"
#include "server/queries/results/selection.hpp"

namespace crosstune::queries {

/// Its size hardly depends on how many measurements there are.
SummaryReport summarise(store::Connection& db, const Selection& selection);

/// Which parameters matter on each platform.
ExplanationReport explain_selection(store::Connection& db, const Selection& selection);

/// Of the latest version of every kernel that declares its work and is not itself a roof.
RatesReport list_rates(store::Connection& db);

} // namespace crosstune::queries
