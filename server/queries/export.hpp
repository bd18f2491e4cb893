#pragma once

#include "server/queries/selection.hpp"

namespace crosstune {

/// `t4` and `csv` hold every measurement of the subject; `p3` holds its matrix.
std::string export_results(Connection& db, const Selection& selection, const std::string& format);

} // namespace crosstune
