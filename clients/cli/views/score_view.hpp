// Scores as text.
#pragma once

#include "clients/cli/output/document.hpp"
#include "schema/reports/scores.hpp"

namespace crosstune::cli {

/// For a report on one problem.
Document score_document(const ScoreReport& report);

void print_portability_scores(const PortabilityReport& report);

} // namespace crosstune::cli
