// Bests that are measured again because something changed, as text.
#pragma once

#include "schema/reports/reports.hpp"

namespace crosstune::cli {

/// What has become of it, in a few words.
std::string outcome_text(const Recheck& recheck);

/// Prints nothing if there are none.
void print_rechecks(const std::vector<Recheck>& rechecks);

} // namespace crosstune::cli
