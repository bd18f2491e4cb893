// A series' distinct settings, and what can be said about them.
#pragma once

#include "schema/reports/explanation.hpp"
#include "server/queries/selection.hpp"

namespace crosstune {

/// Some settings, with their latest status. The time is the first that a sweep measured, so that
/// finalists are not judged by other samples than the rest, or that of a file's best row.
struct MeasuredPoint {
    /// As stored.
    std::string settings;
    Status status = Status::ok;
    double time_ns = 0;
    /// The measurement that gave the status.
    std::int64_t latest = 0;
    std::int64_t latest_ms = 0;
    /// Of imported results that have another objective than time. Their time may then be 0.
    double other_cost = 0;
    /// How many times slower than usual the device was for that time.
    double slowdown = 1;

    /// As the search and the advice compare it with others. Lower is better.
    [[nodiscard]] double cost() const { return other_cost > 0 ? other_cost : time_ns / slowdown; }
};

/// In the order in which they were first measured.
std::vector<MeasuredPoint> load_points(Connection& db, const Selection& selection,
                                       const Series& series);

ExplanationReport explain_selection(Connection& db, const Selection& selection);

} // namespace crosstune
