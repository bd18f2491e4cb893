// What each platform loses with another's settings, and what must still run to know it.
#pragma once

#include "schema/reports.hpp"
#include "tuner/kernel/kernel.hpp"
#include "tuner/standing.hpp"

namespace crosstune {

/// Fills all but the kernel's name and version.
MatrixReport make_matrix(const Kernel& kernel, const Problem& problem,
                         const std::vector<Standing>& standings);

/// Sets the means and the score from the cells. Missing cells are left out, failed ones count
/// as 0, and fewer than two platforms score 0.
void score_matrix(MatrixReport& matrix);

/// The other platforms' bests and near-ties that have not yet met the destination's best.
std::vector<Settings> unpaired_settings(const Kernel& kernel, const Problem& problem,
                                        const std::vector<Standing>& standings,
                                        const Standing& destination);

} // namespace crosstune
