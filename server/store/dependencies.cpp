#include "server/store/dependencies.hpp"

#include "schema/dependencies.hpp"
#include "schema/json/wire.hpp"
#include "schema/metric_names.hpp"
#include "server/store/measurements.hpp"

#include <algorithm>

namespace crosstune::store {

namespace {

/// Unless what it depends on now is newer than `age_ms`. Returns whether it did.
bool outdate(Connection& db, std::int64_t series, const RunContext& current, std::int64_t age_ms) {
    if (db.run("UPDATE series SET dependencies = ?1, dependencies_ms = ?2 "
               "WHERE id = ?3 AND dependencies_ms <= ?2",
               encode(current), age_ms, series) == 0) {
        return false;
    }
    db.run(R"(
        INSERT OR IGNORE INTO outdated
        SELECT DISTINCT series, context, (SELECT max(id) FROM measurements) FROM measurements
        WHERE series = ?)",
           series);
    db.run("INSERT INTO changed_series VALUES (?)", series);
    return true;
}

/// The platform's other problems were built from the same files. One that is stale already keeps
/// its best, which is about to be checked.
void outdate_other_problems(Connection& db, std::int64_t series, const RunContext& earlier,
                            const RunContext& current, std::int64_t age_ms) {
    const auto files_of = [](const RunContext& context) {
        const auto found = context.find(node_files_key);
        return found == context.end() ? "" : found->second;
    };
    const std::vector<std::int64_t> others = db.integers(R"(
        SELECT o.id FROM series s JOIN series o USING (kernel, platform)
        WHERE s.id = ? AND o.id <> s.id
          AND NOT EXISTS (SELECT 1 FROM rechecks WHERE series = o.id AND checked_ms IS NULL))",
                                                         series);
    for (const std::int64_t other : others) {
        if (const RunContext own = load_dependencies(db, other);
            !libraries_in(own).empty() && files_of(own) == files_of(earlier) &&
            outdates(current, own, true)) {
            outdate(db, other, current, age_ms);
        }
    }
}

} // namespace

RunContext load_dependencies(Connection& db, std::int64_t series) {
    Rows row =
        db.query("SELECT dependencies FROM series WHERE id = ? AND dependencies <> '{}'", series);
    return row.next() ? decode<RunContext>(row.text(0)) : RunContext{};
}

void note_dependencies(Connection& db, std::int64_t series,
                       const std::vector<Measurement>& measurements, bool is_round,
                       const RunContext& context, std::optional<std::int64_t> at_ms) {
    if (measurements.empty()) {
        return;
    }
    const RunContext stored = load_dependencies(db, series);
    RunContext current = dependencies_in(context);
    const bool only_confirms =
        is_round && std::ranges::count(measurements, Status::ok, &Measurement::status) ==
                        std::ssize(measurements);
    const std::int64_t age_ms = at_ms.value_or(measurements.front().measured_at_ms);
    if (!outdates(current, stored, only_confirms)) {
        current.erase(verification_key);
        current.insert(stored.begin(), stored.end());
        if (current != stored) {
            db.run("UPDATE series SET dependencies = ?, dependencies_ms = max(dependencies_ms, ?) "
                   "WHERE id = ?",
                   encode(current), age_ms, series);
        }
    } else if (outdate(db, series, current, age_ms)) {
        outdate_other_problems(db, series, stored, current, age_ms);
    } else {
        db.run("INSERT OR IGNORE INTO outdated VALUES (?, ?, 0)", series,
               store_context(db, context));
        return;
    }
    // A file that was changed back gives the very same context again.
    db.run("DELETE FROM outdated "
           "WHERE series = ? AND context = (SELECT id FROM contexts WHERE description = ?)",
           series, encode(context));
}

} // namespace crosstune::store
