// What each platform loses with another's settings.
#pragma once

#include "tuner/analysis/comparison.hpp"
#include "tuner/statistics/platform_results.hpp"

namespace crosstune::analysis {

/// A best is withdrawn if it has failed since, or a constraint added since forbids it.
bool has_sound_best(const Kernel& kernel, const Problem& problem,
                    const statistics::PlatformResults& results);

/// The rule for swept results: by the samples of the latest round that ran the settings beside the
/// best. `kernel` is as the platform's back end has it.
Comparison compare_paired(const Kernel& kernel, const Problem& problem,
                          const statistics::PlatformResults& results, const Settings& settings);

/// Fills all but the kernel, the problem, and the shares that were searched.
MatrixReport make_matrix(const std::vector<const ComparisonRule*>& platforms);

/// Sets the means and the score from the cells. Missing cells are left out, failed ones count
/// as 0, and fewer than two platforms score 0.
void score_matrix(MatrixReport& matrix);

/// Each cell is the mean of the kernels that have it, a failure counting as 0. It is `failed` only
/// if all of them are.
MatrixReport average_matrices(const std::vector<MatrixReport>& matrices);

} // namespace crosstune::analysis
