#include "server/queries/overviews/overviews.hpp"
#include "server/queries/results/best.hpp"
#include "system/dates.hpp"

#include <algorithm>

namespace crosstune::queries {

HistoryReport history_of(store::Connection& db, const Selection& selection, bool all_platforms) {
    HistoryReport report{selection.stored.kernel.name, selection.problem};
    std::vector<std::string> platforms = selection.absent;
    for (const store::Series& series : selection.series) {
        platforms.push_back(series.platform.name);
    }
    store::Rows rows = db.query(R"(
        SELECT k.id, min(b.submitted_ms) FROM kernels k JOIN bundles b ON b.kernel = k.id
        WHERE k.name = ? GROUP BY k.id ORDER BY k.id DESC LIMIT 100)",
                                report.kernel);
    while (rows.next()) {
        const store::StoredKernel stored = store::latest_of_version(db, rows.integer(0));
        VersionResults& version = report.versions.emplace_back(
            VersionResults{stored.version, timestamp_text(rows.integer(1))});
        for (const store::Series& series : store::series_of(db, stored.id, report.problem)) {
            const bool wanted = all_platforms || contains(platforms, series.platform.name);
            if (const auto best = wanted ? best_of(db, stored, series) : std::nullopt) {
                version.bests.push_back(
                    {best->platform, best->settings, best->time_ns, best->time_interval_ns});
            }
        }
    }
    std::ranges::reverse(report.versions);
    return report;
}

} // namespace crosstune::queries
