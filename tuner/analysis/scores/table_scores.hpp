// Scores a table's results. Problems are never compared or averaged with one another.
#pragma once

#include "tuner/analysis/scores/results_table.hpp"

namespace crosstune::analysis {

/// A report for each problem. `baseline` is `best`, `peak` or an implementation, in any letter
/// case. Empty means `best`, but leaves figures that are efficiencies already as they are.
std::vector<ScoreReport> score_table(const TableResults& table, const std::string& baseline);

/// The reports' implementations in one list, each naming its problem.
ScoreReport merge_reports(const std::vector<ScoreReport>& reports);

/// For a table with a `settings_from` column.
PortabilityReport score_cross_applied(const TableResults& table);

} // namespace crosstune::analysis
