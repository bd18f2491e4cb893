// What the matrix's figure and its table both remark on.
#pragma once

#include "schema/reports/reports.hpp"

namespace crosstune::figures {

/// `12% on a, 40% on b`, of the platforms whose space was not searched whole. Empty if all were.
std::string partly_searched(const MatrixReport& matrix);

} // namespace crosstune::figures
