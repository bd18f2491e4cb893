// The bests and the matrix that follow from imported measurements, kept up to date by each change.
#pragma once

#include "schema/reports/reports.hpp"
#include "server/imports/imported_points.hpp"
#include "server/imports/imported_values.hpp"

namespace crosstune {

struct ImportedBest {
    Settings settings;
    /// Nothing if the results have another objective and no time.
    std::optional<double> time_ns;
    /// Closest first.
    std::vector<Settings> near_ties;
};

std::optional<ImportedBest> imported_best(Connection& db, std::int64_t series);

/// Works out the bests of these series, and their rows and columns of the matrices, anew.
void refresh_imported(Connection& db, const std::vector<std::int64_t>& changed);

/// Lists the values of the kernel's series where that has not been done, and refreshes those.
void complete_imported(Connection& db, std::int64_t kernel);

/// Refreshes the series whose best a migration has dropped.
void replace_dropped_bests(Connection& db);

/// For series of one kernel and problem. Fills the platforms, the bests and the cells.
MatrixReport imported_matrix(Connection& db, const std::vector<Series>& series);

/// Leaves out the parameters that `like` lacks.
Settings restricted_to(Settings settings, const Settings& like);

} // namespace crosstune
