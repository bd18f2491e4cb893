#include "server/imports/row_store.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/results/imported_objective.hpp"
#include "server/store/measurements.hpp"

#include <fmt/core.h>

#include <utility>

namespace crosstune::imports {
namespace {

constexpr std::int64_t many_rows = 50'000;

/// What makes a row the same as another.
struct Identity {
    std::int64_t series = 0;
    std::string settings;
    std::string status;
    double time_ns = 0;
    std::int64_t measured_ms = 0;
    std::string metrics;

    bool operator==(const Identity&) const = default;

    [[nodiscard]] std::int64_t hash() const {
        return static_cast<std::int64_t>(std::hash<std::string>()(fmt::format(
            "{} {} {} {} {} {}", series, settings, status, time_ns, measured_ms, metrics)));
    }
};

Identity identity_in(const store::Rows& row) {
    return {row.integer(1), row.text(2), row.text(3), row.real(4), row.integer(5), row.text(6)};
}

} // namespace

RowStore::RowStore(store::Connection& db)
    : db_(db), last_before_(last_measurement_id(db)), last_id_(last_before_) {
    // The index of settings would have every repeat of the same settings read for each new one.
    db.run("CREATE TEMP TABLE IF NOT EXISTS row_hashes (hash INTEGER PRIMARY KEY, id INTEGER)");
    db.run("PRAGMA temp.cache_size = -16000");
}

void RowStore::note_stored(std::int64_t series) {
    store::Rows rows = db_.query(R"(
        SELECT id, series, settings, status, time_ns, measured_ms, metrics
        FROM (SELECT id FROM measurements WHERE series = ? ORDER BY +id LIMIT -1)
        CROSS JOIN measurements USING (id))",
                                 series);
    while (rows.next()) {
        db_.run("INSERT OR IGNORE INTO row_hashes VALUES (?, ?)", identity_in(rows).hash(),
                rows.integer(0));
    }
}

bool RowStore::add(std::int64_t series, const Settings& settings, const exchange::ResultRow& row,
                   std::int64_t context) {
    if (noted_.insert(series).second) {
        make_readable();
        note_stored(series);
    }
    const bool ok = row.status == Status::ok;
    const Identity own{series,
                       encode(settings),
                       to_text(row.status),
                       ok ? row.time_ns : 0,
                       row.measured_at_ms,
                       ok && !row.objective.is_time()
                           ? encode(Metrics{{queries::objective_metric, row.objective_value}})
                           : "{}"};
    const std::int64_t hash = own.hash();
    if (db_.run("INSERT OR IGNORE INTO row_hashes VALUES (?, ?)", hash, last_id_ + 1) == 0) {
        store::Rows same = db_.query(R"(
            SELECT id, series, settings, status, time_ns, measured_ms, metrics FROM row_hashes
            JOIN measurements USING (id) WHERE hash = ?)",
                                     hash);
        if (same.next() && identity_in(same) == own) {
            known_.add(same.integer(0), same.integer(0));
            return false;
        }
    }
    db_.run(R"(
        INSERT INTO measurements (id, series, settings, status, time_ns, measured_ms, metrics,
            samples_ns, message, context, limit_compiling, load)
        VALUES (?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?, ?, 0, 0))",
            ++last_id_, series, own.settings, own.status, own.time_ns, own.measured_ms, own.metrics,
            store::pack_samples(row.samples_ns), row.message, context);
    ++added_in_a_row_;
    if (added_in_a_row_ >= many_rows && !dropped_index_ && added_in_a_row_ * 4 >= last_id_) {
        drop_index();
    }
    return true;
}

/// Once the index of settings is larger than the page cache, each row that is added reads and
/// writes a page of it. Building it again sorts all rows once, which costs less if they are a large
/// share.
void RowStore::drop_index() {
    dropped_index_ =
        db_.text("SELECT sql FROM sqlite_schema WHERE name = 'measurements_by_settings'");
    db_.script("DROP INDEX measurements_by_settings");
}

void RowStore::make_readable() {
    added_in_a_row_ = 0;
    if (const auto definition = std::exchange(dropped_index_, std::nullopt)) {
        db_.script(*definition);
    }
}

IdRanges RowStore::finish() {
    make_readable();
    db_.run("DELETE FROM row_hashes");
    known_.add(last_before_ + 1, last_id_);
    return std::move(known_);
}

} // namespace crosstune::imports
