#include "server/scheduler/withdrawn_rows.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/portability/records.hpp"
#include "server/scheduler/cross_application.hpp"
#include "server/scheduler/jobs.hpp"

#include <algorithm>

namespace crosstune::scheduler {

WithdrawnRows rows_in_scope(store::Connection& db, std::int64_t series,
                            const WithdrawalScope& scope) {
    WithdrawnRows affected;
    std::vector<std::int64_t> touched;
    for (store::Rows rows = db.query(
             R"(
        SELECT m.id, m.round FROM measurements m JOIN contexts c ON c.id = m.context
        WHERE m.series = ? AND coalesce(m.id BETWEEN ? AND ?,
            json_extract(c.description, '$.node') = ? AND m.measured_ms BETWEEN ? AND ?))",
             series, scope.first_id, scope.last_id, scope.node, scope.since_ms, scope.until_ms);
         rows.next();) {
        rows.is_null(1) ? affected.measurements.push_back(rows.integer(0))
                        : touched.push_back(rows.integer(1));
    }
    for (store::Rows rounds = db.query(
             R"(
        SELECT id, winner, winner IS NULL
          OR EXISTS (SELECT 1 FROM measurements WHERE round = r.id AND settings = r.winner)
        FROM rounds r WHERE series = ? ORDER BY id)",
             series);
         rounds.next();) {
        const auto winner =
            rounds.is_null(1) ? std::nullopt : std::optional(decode<Settings>(rounds.text(1)));
        if (!contains(touched, rounds.integer(0)) &&
            (rounds.integer(2) != 0 || winner == affected.best)) {
            affected.best = winner;
            continue;
        }
        affected.rounds.push_back(rounds.integer(0));
        std::ranges::copy(
            db.integers("SELECT id FROM measurements WHERE round = ?", rounds.integer(0)),
            std::back_inserter(affected.measurements));
    }
    return affected;
}

void refresh_series(store::Connection& db, std::int64_t id, std::int64_t now_ms) {
    const store::Series series = store::load_series(db, id);
    store::count_visited(db, id);
    queries::note_record(db, series, now_ms);
    queue_cross_application(db, series, 0);
}

void withdraw_rows(store::Connection& db, std::int64_t withdrawal, std::int64_t series,
                   const WithdrawnRows& affected, std::int64_t now_ms) {
    for (const std::int64_t id : affected.measurements) {
        db.run("INSERT INTO withdrawn_measurements SELECT ?, * FROM measurements WHERE id = ?",
               withdrawal, id);
        db.run("UPDATE profiles SET withdrawn = ?1, measurement = NULL WHERE measurement = ?1", id);
        db.run("DELETE FROM measurements WHERE id = ?", id);
    }
    for (const std::int64_t id : affected.rounds) {
        db.run("INSERT INTO withdrawn_rounds SELECT ?, * FROM rounds WHERE id = ?", withdrawal, id);
        db.run("DELETE FROM rounds WHERE id = ?", id);
    }
    db.run(R"(
        DELETE FROM records
        WHERE (version, problem, platform, time_ns) IN (
            SELECT k.version, s.problem, p.name, w.time_ns FROM withdrawn_measurements w
            JOIN series s ON s.id = w.series JOIN kernels k ON k.id = s.kernel
            JOIN platforms p ON p.id = s.platform
            WHERE w.withdrawal = ? AND w.series = ? AND w.round IS NOT NULL))",
           withdrawal, series);
    // A best that the node had checked after a change of software is stale again.
    db.run(R"(
        UPDATE OR IGNORE rechecks
        SET (checked_ms, time_ns, slowdown, lease) = (NULL, NULL, NULL, NULL)
        WHERE series = ?2 AND time_ns IN (
            SELECT time_ns FROM withdrawn_measurements
            WHERE withdrawal = ?1 AND series = ?2 AND round IS NOT NULL))",
           withdrawal, series);
    queue_rechecks(db);
    refresh_series(db, series, now_ms);
}

void withdraw_late_results(store::Connection& db, std::int64_t series, const std::string& node,
                           std::int64_t now_ms) {
    store::Rows rows = db.query(
        R"(
        SELECT id, since_ms, until_ms FROM withdrawals
        WHERE node = ?1 AND import IS NULL
          AND (platform IS NULL OR platform = (SELECT platform FROM series WHERE id = ?2)))",
        node, series);
    while (rows.next()) {
        const WithdrawalScope scope{.node = node,
                                    .since_ms = rows.optional_integer(1).value_or(INT64_MIN),
                                    .until_ms = rows.integer(2)};
        if (const WithdrawnRows late = rows_in_scope(db, series, scope);
            !late.measurements.empty()) {
            withdraw_rows(db, rows.integer(0), series, late, now_ms);
        }
    }
}

} // namespace crosstune::scheduler
