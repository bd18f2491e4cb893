// What follows from imported measurements. They have no rounds: settings stand at their lowest
// time, unless their latest measurement failed.
#pragma once

#include "schema/reports.hpp"
#include "server/store/measurements.hpp"

namespace crosstune {

struct ImportedPoint {
    Status status = Status::ok;
    double time_ns = 0;
    /// The samples' interval for the median, as factors of that median.
    std::optional<Interval> spread;
    std::string message;
    std::int64_t measured_at_ms = 0;
};

std::optional<ImportedPoint> imported_point(Connection& db, std::int64_t series,
                                            const std::string& encoded_settings);

struct ImportedBest {
    Settings settings;
    double time_ns = 0;
    /// Closest first.
    std::vector<Settings> near_ties;
};

std::optional<ImportedBest> imported_best(Connection& db, std::int64_t series);

/// Works out the series' best, and its row and column of the matrix, anew.
void refresh_imported(Connection& db, const Series& changed);

/// For series of one kernel and problem. Fills the platforms, the bests and the cells.
MatrixReport imported_matrix(Connection& db, const std::vector<Series>& series);

/// Leaves out the parameters that `like` lacks.
Settings restricted_to(Settings settings, const Settings& like);

} // namespace crosstune
