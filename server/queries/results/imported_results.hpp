// Imported results have no rounds. Settings count at their lowest cost, unless their latest
// measurement failed or any gave a wrong result. Bests and matrix cells are stored by each import.
#pragma once

#include "server/queries/results/points.hpp"

namespace crosstune::queries {

/// `known`, with some value for each other parameter that any row of the series has.
Settings imported_parameters(store::Connection& db, std::int64_t series, Settings known = {});

/// The `MergeRule` of imported results.
void keep_lowest_cost(MeasuredPoint& point, const MeasuredPoint& later);

} // namespace crosstune::queries
