// The matrix of stored results, for one kernel or a group.
#pragma once

#include "server/queries/results/selection.hpp"

namespace crosstune {

MatrixReport matrix_of(Connection& db, const Selection& selection);

/// Each cell is the mean over kernels, on their default problems. `group` is `suite` or `all`.
MatrixReport matrix_of_group(Connection& db, const std::string& group,
                             const std::vector<std::string>& platforms);

} // namespace crosstune
