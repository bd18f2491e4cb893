// Which parameters matter. docs/portability.md gives the method.
#pragma once

#include "schema/reports/explanation.hpp"
#include "tuner/analysis/importance/point_table.hpp"

namespace crosstune::analysis {

/// All but the platform's name. The same table always gives the same answer.
PlatformExplanation explain_points(const PointTable& table);

} // namespace crosstune::analysis
