#include "server/imports/imported_points.hpp"

#include "server/imports/imported_objective.hpp"

#include <unordered_map>

namespace crosstune {
namespace {

/// Fewer give no 95% interval.
constexpr std::size_t least_samples = 6;

/// Returns whether the later row's cost is the point's now.
bool add_row(MeasuredPoint& point, const MeasuredPoint& later) {
    const bool is_cheaper =
        later.status == Status::ok && (point.cost() == 0 || later.cost() < point.cost());
    if (is_cheaper) {
        point.time_ns = later.time_ns;
        point.other_cost = later.other_cost;
    }
    if (point.status != Status::wrong_result &&
        (later.status == Status::wrong_result || later.latest_ms >= point.latest_ms)) {
        point.status = later.status;
        point.latest = later.latest;
        point.latest_ms = later.latest_ms;
    }
    return is_cheaper;
}

} // namespace

ImportedPoints::ImportedPoints(Connection& db, const Series& series)
    : db_(db), series_(series.id),
      objective_(imported_objective(db, series.kernel).value_or(ResultObjective{})) {}

MeasuredPoint ImportedPoints::point_in(const Rows& row) const {
    const bool ok = row.integer(1) != 0;
    return {row.text(0),    ok ? Status::ok : parse_enum<Status>(row.text(2)),
            row.real(3),    row.integer(4),
            row.integer(5), ok && !objective_.is_time() ? objective_.cost(0, row.real(6)) : 0};
}

std::optional<ImportedPoint> ImportedPoints::find(const std::string& encoded_settings,
                                                  bool details) const {
    Rows rows =
        db_.query("SELECT '', status = 'ok', status, time_ns, id, measured_ms, iif(?, NULL, "
                  "json_extract(metrics, '$.objective')) FROM measurements WHERE series = ? "
                  "AND settings = ? ORDER BY id",
                  std::int64_t{objective_.is_time() ? 1 : 0}, series_, encoded_settings);
    if (!rows.next()) {
        return std::nullopt;
    }
    MeasuredPoint point = point_in(rows);
    std::int64_t cheapest = point.latest;
    while (rows.next()) {
        cheapest = add_row(point, point_in(rows)) ? rows.integer(4) : cheapest;
    }
    const bool ok = point.status == Status::ok;
    ImportedPoint found{point.status, ok ? point.cost() : 0, ok ? point.time_ns : 0};
    if (!details) {
        return found;
    }
    Rows row = db_.query("SELECT samples_ns, message, measured_ms FROM measurements WHERE id = ?",
                         ok ? cheapest : point.latest);
    row.next();
    found.message = row.text(1);
    found.measured_at_ms = row.integer(2);
    if (const std::vector<double> samples = unpack_samples(row.text(0));
        found.time_ns > 0 && samples.size() >= least_samples) {
        const Interval interval = median_interval(samples);
        const double middle = median(samples);
        found.spread = Interval{interval.low / middle, interval.high / middle};
    }
    return found;
}

std::vector<MeasuredPoint> ImportedPoints::all() const {
    std::vector<MeasuredPoint> points;
    // The keys look into `points`, which must therefore never move.
    points.reserve(db_.integer("SELECT count(*) FROM measurements WHERE series = ?", series_));
    std::unordered_map<std::string_view, MeasuredPoint*> by_settings(points.capacity());
    // With the subquery the table is read in its own order, and not all over in that of settings.
    Rows rows =
        db_.query("SELECT settings, status = 'ok', status, time_ns, id, measured_ms, iif(?, "
                  "NULL, json_extract(metrics, '$.objective')) FROM measurements WHERE id IN "
                  "(SELECT id FROM measurements WHERE series = ?) ORDER BY id",
                  std::int64_t{objective_.is_time() ? 1 : 0}, series_);
    while (rows.next()) {
        MeasuredPoint& row = points.emplace_back(point_in(rows));
        if (const auto [first, is_new] = by_settings.emplace(row.settings, &row); !is_new) {
            add_row(*first->second, row);
            points.pop_back();
        }
    }
    return points;
}

} // namespace crosstune
