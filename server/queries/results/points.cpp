#include "server/queries/results/points.hpp"

#include "server/queries/results/imported_objective.hpp"

#include <unordered_map>

namespace crosstune::queries {
namespace {

/// What a cost is worked out from, besides the time: how many times slower than usual the device
/// was, or the objective itself.
std::string_view cost_metric(const exchange::ResultObjective& objective) {
    return objective.is_time() ? "slowdown" : objective_metric;
}

MeasuredPoint point_in(const store::Rows& row, const exchange::ResultObjective& objective) {
    const bool ok = row.integer(1) != 0;
    const double metric = row.is_null(6) ? 1 : row.real(6);
    return {.settings = row.text(0),
            .status = ok ? Status::ok : parse_enum<Status>(row.text(2)),
            .time_ns = row.real(3),
            .cost = ok ? objective.cost(row.real(3) / metric, metric) : 0,
            .costed_by = row.integer(4),
            .latest = row.integer(4),
            .latest_ms = row.integer(5)};
}

} // namespace

std::vector<MeasuredPoint> load_points(store::Connection& db, std::int64_t series,
                                       const exchange::ResultObjective& objective,
                                       MergeRule merge) {
    std::vector<MeasuredPoint> points;
    // The keys look into `points`, which must therefore never move.
    points.reserve(db.integer("SELECT count(*) FROM measurements WHERE series = ?", series));
    std::unordered_map<std::string_view, MeasuredPoint*> by_settings(points.capacity());
    // With the subquery the table is read in its own order, and not all over in that of settings.
    store::Rows rows = db.query(R"(
        SELECT settings, status = 'ok', status, time_ns, id, measured_ms,
            iif(metrics = '{}', NULL, json_extract(metrics, '$.' || ?2))
        FROM measurements WHERE id IN (SELECT id FROM measurements WHERE series = ?1)
        AND context NOT IN (SELECT context FROM outdated WHERE series = ?1) ORDER BY id)",
                                series, cost_metric(objective));
    while (rows.next()) {
        MeasuredPoint& row = points.emplace_back(point_in(rows, objective));
        if (const auto [first, is_new] = by_settings.emplace(row.settings, &row); !is_new) {
            merge(*first->second, row);
            points.pop_back();
        }
    }
    return points;
}

std::optional<MeasuredPoint> load_point(store::Connection& db, std::int64_t series,
                                        const exchange::ResultObjective& objective, MergeRule merge,
                                        const std::string& settings) {
    store::Rows rows = db.query(R"(
        SELECT '', status = 'ok', status, time_ns, id, measured_ms,
            iif(metrics = '{}', NULL, json_extract(metrics, '$.' || ?))
        FROM measurements WHERE series = ? AND settings = ? ORDER BY id)",
                                cost_metric(objective), series, settings);
    if (!rows.next()) {
        return std::nullopt;
    }
    MeasuredPoint point = point_in(rows, objective);
    while (rows.next()) {
        merge(point, point_in(rows, objective));
    }
    return point;
}

std::string message_of(store::Connection& db, const MeasuredPoint& point) {
    return db.text("SELECT message FROM measurements WHERE id = ?", point.latest).value_or("");
}

} // namespace crosstune::queries
