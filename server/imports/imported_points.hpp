// The one rule for imported settings. They have no rounds: they stand at their lowest cost, unless
// their latest measurement failed or any gave a wrong result.
#pragma once

#include "server/queries/points.hpp"
#include "tuner/exchange/exchange.hpp"

namespace crosstune {

struct ImportedPoint {
    Status status = Status::ok;
    /// By the kernel's objective.
    double cost = 0;
    /// Of the row with that cost; 0 if it has none.
    double time_ns = 0;
    /// The samples' interval for the median, as factors of that median.
    std::optional<Interval> spread;
    std::string message;
    std::int64_t measured_at_ms = 0;
};

/// Reads the points of one series.
class ImportedPoints {
public:
    ImportedPoints(Connection& db, const Series& series);

    [[nodiscard]] const ResultObjective& objective() const { return objective_; }

    /// With `details`, it has its spread, message and date too.
    [[nodiscard]] std::optional<ImportedPoint> find(const std::string& encoded_settings,
                                                    bool details = true) const;

    /// In the order in which they were first measured.
    [[nodiscard]] std::vector<MeasuredPoint> all() const;

private:
    [[nodiscard]] MeasuredPoint point_in(const Rows& row) const;

    Connection& db_;
    std::int64_t series_;
    ResultObjective objective_;
};

} // namespace crosstune
