#include "server/queries/points.hpp"

#include "server/imports/imported_points.hpp"
#include "tuner/analysis/importance/importance.hpp"

#include <algorithm>
#include <future>
#include <limits>
#include <unordered_map>

namespace crosstune {
namespace {

void merge(MeasuredPoint& point, const MeasuredPoint& later) {
    if (later.status == Status::ok && (point.time_ns == 0 || point.status != Status::ok)) {
        point.time_ns = later.time_ns;
        point.slowdown = later.slowdown;
    }
    point.status = later.status;
    point.latest = later.latest;
    point.latest_ms = later.latest_ms;
}

PlatformExplanation explain_platform(const std::string& name,
                                     const std::vector<MeasuredPoint>& points) {
    double fastest_ns = std::numeric_limits<double>::max();
    for (const MeasuredPoint& point : points) {
        fastest_ns = point.status == Status::ok ? std::min(fastest_ns, point.cost()) : fastest_ns;
    }
    std::vector<std::string_view> settings;
    std::vector<double> efficiency;
    for (const MeasuredPoint& point : points) {
        settings.push_back(point.settings);
        efficiency.push_back(point.status == Status::ok ? fastest_ns / point.cost() : 0);
    }
    PlatformExplanation answer = explain_points(make_point_table(settings, std::move(efficiency)));
    answer.platform = name;
    return answer;
}

} // namespace

std::vector<MeasuredPoint> load_points(Connection& db, const Selection& selection,
                                       const Series& series) {
    if (selection.stored.is_imported()) {
        return ImportedPoints(db, series).all();
    }
    std::vector<MeasuredPoint> points;
    // The keys look into `points`, which must therefore never move.
    points.reserve(db.integer("SELECT count(*) FROM measurements WHERE series = ?", series.id));
    std::unordered_map<std::string_view, MeasuredPoint*> by_settings(points.capacity());
    // With the subquery the table is read in its own order, and not all over in that of settings.
    Rows rows =
        db.query("SELECT settings, status = 'ok', status, time_ns, id, measured_ms, "
                 "iif(metrics = '{}', 1, coalesce(json_extract(metrics, '$.slowdown'), 1)) FROM "
                 "measurements WHERE id IN (SELECT id FROM measurements WHERE series = ?1) "
                 "AND context NOT IN (SELECT context FROM outdated WHERE series = ?1) "
                 "ORDER BY id",
                 series.id);
    while (rows.next()) {
        MeasuredPoint& row = points.emplace_back(MeasuredPoint{
            rows.text(0), rows.integer(1) != 0 ? Status::ok : parse_enum<Status>(rows.text(2)),
            rows.real(3), rows.integer(4), rows.integer(5), 0, rows.real(6)});
        if (const auto [first, is_new] = by_settings.emplace(row.settings, &row); !is_new) {
            merge(*first->second, row);
            points.pop_back();
        }
    }
    return points;
}

ExplanationReport explain_selection(Connection& db, const Selection& selection) {
    ExplanationReport report{selection.stored.kernel.name, selection.stored.version, selection.problem};
    // Only this thread may read the database, but others can fit the models meanwhile.
    constexpr std::size_t most_at_once = 4;
    std::vector<std::future<PlatformExplanation>> answers;
    for (const Series& series : selection.series) {
        std::vector<MeasuredPoint> points = load_points(db, selection, series);
        if (points.empty()) {
            continue;
        }
        if (answers.size() >= most_at_once) {
            answers[answers.size() - most_at_once].wait();
        }
        answers.push_back(std::async(std::launch::async, explain_platform, series.platform.name,
                                     std::move(points)));
    }
    for (std::future<PlatformExplanation>& answer : answers) {
        report.platforms.push_back(answer.get());
    }
    return report;
}

} // namespace crosstune
