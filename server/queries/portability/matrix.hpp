// The matrix of stored results, for one kernel or a group.
#pragma once

#include "server/queries/results/selection.hpp"

namespace crosstune::queries {

MatrixReport matrix_of(store::Connection& db, const Selection& selection);

/// Each cell is the mean over kernels, on their default problems. `group` is `suite` or `all`.
MatrixReport matrix_of_group(store::Connection& db, const std::string& group,
                             const std::vector<std::string>& platforms);

} // namespace crosstune::queries
