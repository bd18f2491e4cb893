#include "server/upkeep/prune.hpp"

#include "server/imports/databases/runs.hpp"
#include "server/store/audit.hpp"
#include "server/store/kernels.hpp"
#include "server/upkeep/instant.hpp"
#include "system/dates.hpp"
#include "tuner/analysis/conversion.hpp"

namespace crosstune::upkeep {
namespace {

constexpr std::chrono::seconds longest_call{5};

/// Bests and matrices follow from rounds and from each point's latest status, so every point that
/// was in a round or has failed keeps its whole history. The fastest point stays to show that the
/// series ran, and the fastest that converts nothing because a best's layouts are judged by it.
std::vector<std::int64_t> prunable(store::Connection& db, std::int64_t series,
                                   std::int64_t before_ms) {
    return db.integers(R"(
        WITH plain AS (
            SELECT id, measured_ms,
                time_ns / coalesce(json_extract(metrics, '$.slowdown'), 1) AS time,
                json_extract(metrics, '$.' || ?3) AS conversion
            FROM measurements WHERE series = ?1 AND settings NOT IN (
                SELECT settings FROM measurements
                WHERE series = ?1 AND (round IS NOT NULL OR status <> 'ok')))
        SELECT id FROM plain WHERE measured_ms < ?2
          AND id IS NOT (SELECT id FROM plain ORDER BY time, id LIMIT 1)
          AND id IS NOT (SELECT id FROM plain WHERE conversion = 0 ORDER BY time, id LIMIT 1)
          AND NOT EXISTS (SELECT 1 FROM profiles WHERE measurement = plain.id))",
                       series, before_ms, std::string(analysis::conversion_metric));
}

void prune_series(store::Connection& db, std::int64_t series, std::int64_t before_ms, bool dry_run,
                  PruneReport& report) {
    if (db.integer("SELECT 1 FROM jobs "
                   "WHERE state IN ('queued', 'leased') AND series = ? AND kind = 'tune'",
                   series) != 0) {
        ++report.busy;
        return;
    }
    const std::vector<std::int64_t> ids = prunable(db, series, before_ms);
    report.removed += std::ssize(ids);
    if (dry_run || ids.empty()) {
        return;
    }
    for (const std::int64_t id : ids) {
        imports::note_pruned(db, id);
        db.run("DELETE FROM measurements WHERE id = ?", id);
    }
    db.run("INSERT INTO changed_series VALUES (?)", series);
}

/// 0 after the last. Imported results are left whole, since their matrix is read from all of them.
std::int64_t next_series(store::Connection& db, const std::string& kernel, std::int64_t after) {
    const store::StoredKernel named =
        kernel.empty() ? store::StoredKernel{} : store::find_kernel(db, kernel);
    return db.integer(
        "SELECT s.id FROM series s JOIN kernels k ON k.id = s.kernel WHERE s.id > ?1 "
        "AND k.version <> ?2 AND ?3 IN ('', k.name) AND ?4 IN (0, k.id) ORDER BY s.id "
        "LIMIT 1",
        after, imported_version, named.kernel.name, contains(kernel, '@') ? named.id : 0);
}

} // namespace

PruneReport prune(store::Database& database, const PruneRequest& request, const store::Bearer& who,
                  std::int64_t now_ms) {
    const std::int64_t before_ms = parse_instant("before", request.before, now_ms);
    const auto deadline = std::chrono::steady_clock::now() + longest_call;
    PruneReport report{.before = timestamp_text(before_ms)};
    std::int64_t series = request.after;
    const auto step = [&](store::Connection& db) {
        if (series == 0 && !request.dry_run) {
            store::record_action(db, who, now_ms,
                                 "pruned " + (request.kernel.empty() ? "all" : request.kernel) +
                                     " from before " + report.before);
        }
        series = next_series(db, request.kernel, series);
        prune_series(db, series, before_ms, request.dry_run, report);
    };
    do {
        request.dry_run ? database.read(step) : database.write(step);
    } while (series != 0 && std::chrono::steady_clock::now() < deadline);
    report.next = series == 0 ? std::nullopt : std::optional(series);
    return report;
}

} // namespace crosstune::upkeep
