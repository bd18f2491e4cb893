// A series' distinct settings, each with all its measurements merged into one status and cost.
#pragma once

#include "server/store/database/sqlite.hpp"
#include "tuner/exchange/exchange.hpp"

namespace crosstune::queries {

struct MeasuredPoint {
    /// As stored.
    std::string settings;
    Status status = Status::ok;
    /// May be 0 where the objective is not the time.
    double time_ns = 0;
    /// What it is ranked by, if it is `ok`. Lower is better.
    double cost = 0;
    /// The measurements that gave the cost and the status.
    std::int64_t costed_by = 0;
    std::int64_t latest = 0;
    std::int64_t latest_ms = 0;
};

/// Takes a later measurement of the same settings into a point.
using MergeRule = void (*)(MeasuredPoint& point, const MeasuredPoint& later);

/// In the order in which they were first measured.
std::vector<MeasuredPoint> load_points(store::Connection& db, std::int64_t series,
                                       const exchange::ResultObjective& objective, MergeRule merge);

/// Leaves the point's own `settings` empty, and reads outdated measurements too.
std::optional<MeasuredPoint> load_point(store::Connection& db, std::int64_t series,
                                        const exchange::ResultObjective& objective, MergeRule merge,
                                        const std::string& settings);

/// Why it failed.
std::string message_of(store::Connection& db, const MeasuredPoint& point);

} // namespace crosstune::queries
