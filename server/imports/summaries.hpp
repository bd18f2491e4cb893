// The bests, near-ties and matrix cells of imported results. Each change stores them, so that no
// question has to read all measurements.
#pragma once

#include "server/store/database/sqlite.hpp"

#include <vector>

namespace crosstune::imports {

/// Works out the bests of these series, and their rows and columns of the matrices, anew.
void refresh_imported(store::Connection& db, const std::vector<std::int64_t>& changed);

/// Lists the values of the kernel's series where that has not been done, and refreshes those.
void complete_imported(store::Connection& db, std::int64_t kernel);

/// Refreshes the series whose best a migration has dropped.
void replace_dropped_bests(store::Connection& db);

} // namespace crosstune::imports
