#pragma once

#include "server/queries/results/selection.hpp"

namespace crosstune::queries {

/// Works out each cell from the application's regions, each weighted by its time on the
/// destination. A region that the source did not tune moves with its default.
void weigh_regions(store::Connection& db, const Selection& selection, MatrixReport& matrix);

} // namespace crosstune::queries
