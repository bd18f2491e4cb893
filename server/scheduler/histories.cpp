#include "server/scheduler/histories.hpp"

#include "schema/json/wire.hpp"
#include "tuner/search/history.hpp"

namespace crosstune::scheduler {
namespace {

constexpr std::int64_t max_histories = 8;

struct StoredRow {
    std::string settings;
    double time_ns;
    std::optional<double> power_w;
};

/// Each point's first time, which is the one that compares with the others; 0 if it ever failed.
/// The fastest come first, and failures last.
std::vector<StoredRow> ranked_rows(store::Connection& db, std::int64_t series) {
    std::vector<StoredRow> ranked;
    store::Rows rows = db.query(
        R"(
        SELECT * FROM (
            SELECT settings,
                iif(sum(status <> 'ok') > 0, NULL,
                    time_ns / coalesce(json_extract(metrics, '$.slowdown'), 1)) AS time,
                json_extract(metrics, '$.power_w'), min(id)
            FROM current_measurements WHERE series = ? GROUP BY settings)
        ORDER BY time NULLS LAST, settings)",
        series);
    while (rows.next()) {
        ranked.push_back({rows.text(0), rows.real(1), rows.optional_real(2)});
    }
    return ranked;
}

} // namespace

std::vector<History> load_histories(store::Connection& db, const store::Series& series) {
    std::vector<History> histories;
    store::Rows rows = db.query(
        R"(
        SELECT s.id, p.name || iif(s.problem IN (own.problem, ''), '', ' at ' || s.problem)
            || iif(s.kernel = own.kernel, '', ' (' || substr(k.version, 1, 8) || ')')
        FROM series own JOIN kernels k ON k.name = (SELECT name FROM kernels WHERE id = own.kernel)
        JOIN series s ON s.kernel = k.id JOIN platforms p ON p.id = s.platform
        WHERE own.id = ? AND s.id <> own.id
          AND EXISTS (SELECT 1 FROM measurements WHERE series = s.id AND time_ns > 0)
        ORDER BY (s.kernel <> own.kernel) + (s.problem <> own.problem)
            + (s.platform <> own.platform), min(s.visited, 100) DESC, s.id DESC LIMIT ?)",
        series.id, max_histories);
    while (rows.next()) {
        History& history = histories.emplace_back(History{.name = rows.text(1)});
        for (const StoredRow& row : search::thinned(ranked_rows(db, rows.integer(0)))) {
            search::add_row(history, decode<Settings>(row.settings), row.time_ns, row.power_w);
        }
    }
    return histories;
}

} // namespace crosstune::scheduler
