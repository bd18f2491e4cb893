// Stored results in the formats of other tools.
#pragma once

#include "server/queries/measurement_pages.hpp"

namespace crosstune::queries {

/// `t4` and `csv` hold every selected measurement that passes the filter;  `p3` holds its matrix.
std::string export_results(store::Connection& db, const Selection& selection,
                           const std::string& format, const MeasurementFilter& filter);

} // namespace crosstune::queries
