// Scores as text.
#pragma once

#include "schema/scores.hpp"

namespace crosstune::cli {

/// For a report on one problem.
void print_scores(const ScoreReport& report);

void print_portability_scores(const PortabilityReport& report);

} // namespace crosstune::cli
