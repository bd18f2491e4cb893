#include "server/scheduler/completion/histories.hpp"

#include "schema/json/wire.hpp"
#include "server/store/kernels.hpp"
#include "tuner/search/history.hpp"

namespace crosstune::scheduler {
namespace {

constexpr std::int64_t max_histories = 8;
constexpr std::size_t most_other_kernels = 4;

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

/// Each row is a series, its revision, its number of measurements, and its title.
constexpr const char* closest_series_sql = R"(
    WITH own AS (SELECT * FROM series WHERE id = ?1),
    versions AS (SELECT id FROM kernels WHERE name = (SELECT name FROM kernels k, own WHERE k.id = own.kernel)),
    -- A kernel may have many thousands, so only the latest of the other problems are ranked.
    near AS (
        SELECT id FROM series WHERE kernel IN versions AND problem = (SELECT problem FROM own)
        UNION SELECT * FROM (
            SELECT id FROM series INDEXED BY series_by_platform
            WHERE platform = (SELECT platform FROM own) AND kernel IN versions AND visited > 0
            ORDER BY kernel DESC, id DESC LIMIT 32)
        UNION SELECT * FROM (
            SELECT id FROM series INDEXED BY series_by_platform
            WHERE platform IN (SELECT id FROM platforms) AND kernel IN versions AND visited > 0
            LIMIT 32))
    SELECT s.id, s.revision, s.stored,
        p.name || iif(s.problem IN (own.problem, ''), '', ' at ' || s.problem)
            || iif(s.kernel = own.kernel, '', ' (' || substr(k.version, 1, 8) || ')')
    FROM own CROSS JOIN near CROSS JOIN series s ON s.id = near.id
    JOIN kernels k ON k.id = s.kernel JOIN platforms p ON p.id = s.platform
    WHERE s.id <> own.id
    AND s.stored > (SELECT count(*) FROM measurements WHERE series = s.id AND status <> 'ok')
    ORDER BY (s.kernel <> own.kernel) + (s.problem <> own.problem) + (s.platform <> own.platform),
        min(s.visited, 100) DESC, s.id DESC LIMIT ?2)";

/// The same, and then the kernel's id, for one series of each of the platform's latest other
/// kernels.
constexpr const char* other_kernels_sql = R"(
    SELECT s.id, s.revision, s.stored, k.name, k.id
    FROM series own CROSS JOIN kernels k JOIN series s ON s.id = (
        SELECT max(id) FROM series INDEXED BY series_by_platform
        WHERE platform = own.platform AND kernel = k.id AND visited > 0)
    WHERE own.id = ? AND k.name <> (SELECT name FROM kernels WHERE id = own.kernel)
    AND k.version <> 'imported' AND s.visited >= 30
    ORDER BY k.revision DESC LIMIT 32)";

} // namespace

History Histories::history_of(store::Connection& db, const Key& key) {
    constexpr std::size_t most_kept_rows = 100'000;
    std::unique_lock lock(mutex_);
    if (const auto found = kept_.find(key); found != kept_.end()) {
        const std::shared_ptr<const History> history = found->second;
        lock.unlock();
        return *history;
    }
    lock.unlock();
    History history;
    for (const StoredRow& row : search::thinned(ranked_rows(db, std::get<0>(key)))) {
        search::add_row(history, store::settings_from(db, row.settings), row.time_ns, row.power_w);
    }
    auto copy = std::make_shared<const History>(history);
    lock.lock();
    if ((kept_rows_ += history.rows.size() + 1) > most_kept_rows) {
        kept_.clear();
        kept_rows_ = history.rows.size();
    }
    kept_[key] = std::move(copy);
    return history;
}

std::vector<History> Histories::for_search(store::Connection& db, const store::Series& series) {
    std::vector<History> histories;
    const auto add = [&](const store::Rows& row) {
        histories.emplace_back(history_of(db, {row.integer(0), row.integer(1), row.integer(2)}))
            .name = row.text(3);
    };
    for (store::Rows rows = db.query(closest_series_sql, series.id, max_histories); rows.next();) {
        add(rows);
    }
    // What the kernel itself did elsewhere says more.
    if (histories.empty() && is_portable(store::latest_of_version(db, series.kernel).kernel)) {
        for (store::Rows rows = db.query(other_kernels_sql, series.id);
             histories.size() < most_other_kernels && rows.next();) {
            const Kernel other = store::latest_of_version(db, rows.integer(4)).kernel;
            if (is_portable(other) && !other.roof) {
                add(rows);
            }
        }
    }
    return histories;
}

} // namespace crosstune::scheduler
