#include "server/imports/inactive_rows.hpp"

#include "schema/json/wire.hpp"
#include "server/imports/import_log.hpp"
#include "server/imports/spellings.hpp"
#include "server/imports/summaries.hpp"
#include "server/queries/portability/records.hpp"
#include "server/queries/results/imported_objective.hpp"
#include "server/queries/results/series_results.hpp"
#include "server/store/platforms.hpp"

#include <fmt/core.h>

namespace crosstune::imports {
namespace {

std::tuple<std::string, Problem, std::string> names_of_series(store::Connection& db,
                                                              std::int64_t series) {
    store::Rows row = db.query(R"(
        SELECT k.name, s.problem, p.name FROM series s JOIN kernels k ON k.id = s.kernel
        JOIN platforms p ON p.id = s.platform WHERE s.id = ?)",
                               series);
    row.next();
    return {row.text(0), parse_problem(row.text(1)), row.text(2)};
}

std::optional<Settings> best_settings(store::Connection& db, std::int64_t series) {
    return queries::imported_results(db, store::load_series(db, series))->best;
}

/// The records that it set came from rows that may be gone.
void renew_record(store::Connection& db, std::int64_t series, std::int64_t now_ms) {
    const auto [kernel, problem, platform] = names_of_series(db, series);
    if (best_settings(db, series)) {
        // One that it still holds keeps its date.
        queries::note_record(db, store::load_series(db, series), now_ms);
    }
    db.run(R"(
        DELETE FROM records WHERE kernel = ? AND version = ? AND problem = ? AND platform = ?
        AND time_ns < coalesce((SELECT time_ns FROM imported_bests WHERE series = ?), 9e999))",
           kernel, imported_version, to_text(problem), platform, series);
    queries::note_record(db, store::load_series(db, series), now_ms);
}

std::int64_t platform_for(store::Connection& db, const std::string& name,
                          const std::optional<std::string>& description) {
    if (const std::int64_t id = store::platform_id(db, name); id != 0) {
        return id;
    }
    const Platform was =
        description ? decode<Platform>(*description) : Platform{.backend = Backend::unknown};
    return store::store_imported_platform(db, name, was.backend, was.stated_class);
}

void check_objective(store::Connection& db, std::int64_t inactive_series, std::int64_t kernel,
                     const std::string& name) {
    store::Rows row = db.query(R"(
        SELECT json_extract(c.description, '$.objective') FROM inactive_measurements m
        JOIN contexts c ON c.id = m.context
        WHERE m.series = ? AND m.withdrawal IS NULL AND m.status = 'ok' LIMIT 1)",
                               inactive_series);
    const std::optional<exchange::ResultObjective> present =
        queries::imported_objective(db, kernel);
    if (row.next() && present &&
        !queries::is_same_objective(*present, queries::parse_objective(row.text(0)))) {
        throw Conflict(fmt::format("these results are ranked by {}, and those that {} has now by "
                                   "{}; withdraw their import first",
                                   queries::objective_text(queries::parse_objective(row.text(0))),
                                   name, queries::objective_text(*present)));
    }
}

} // namespace

void InactiveRows::touch(std::int64_t series) {
    if (touched_.insert(series).second) {
        const auto names = names_of_series(db_, series);
        const auto& [kernel, problem, platform] = names;
        bests_.try_emplace(names, ChangedBest{kernel, std::string(imported_version), problem,
                                              platform, best_settings(db_, series)});
    }
}

void InactiveRows::take_out(std::int64_t measurement, std::optional<std::int64_t> withdrawal) {
    std::pair<std::int64_t, std::int64_t> origin;
    if (store::Rows row =
            db_.query("SELECT series, context FROM measurements WHERE id = ?", measurement);
        row.next()) {
        origin = {row.integer(0), row.integer(1)};
    }
    std::int64_t& series = inactive_series_[origin];
    if (series == 0) {
        touch(origin.first);
        series = db_.integer(R"(
            INSERT INTO inactive_series
            SELECT NULL, k.name, k.application, s.problem, coalesce(a.alias, p.name),
                iif(a.alias IS NULL, p.description, a.description)
            FROM series s JOIN kernels k ON k.id = s.kernel JOIN platforms p ON p.id = s.platform
            JOIN contexts c ON c.id = ?2
            LEFT JOIN platform_aliases a ON a.platform = p.id AND a.alias = coalesce(
                json_extract(c.description, '$.imported_as'), json_extract(c.description, '$.device'))
            WHERE s.id = ?1 RETURNING id)",
                             origin.first, origin.second);
    }
    db_.run(R"(
        INSERT INTO inactive_measurements SELECT
            id, ?, ?, settings, status, time_ns, samples_ns, message, context, measured_ms, metrics
        FROM measurements WHERE id = ?)",
            series, withdrawal, measurement);
    db_.run("DELETE FROM measurements WHERE id = ?", measurement);
}

void InactiveRows::remove_empty_series(std::int64_t now_ms) {
    inactive_series_.clear();
    for (const std::int64_t id : std::set(touched_)) {
        if (db_.integer("SELECT 1 FROM measurements WHERE series = ?", id) != 0) {
            continue;
        }
        db_.run("DELETE FROM imported_bests WHERE series = ?", id);
        renew_record(db_, id, now_ms);
        const store::Series series = store::load_series(db_, id);
        db_.run("DELETE FROM series WHERE id = ?", id);
        // The settings that are wrong at a problem are read again when one of its series changes.
        db_.run("INSERT INTO changed_series SELECT id FROM series WHERE kernel = ? AND problem = ? "
                "LIMIT 1",
                series.kernel, to_text(series.problem));
        touched_.erase(id);
        if (db_.integer("SELECT 1 FROM series WHERE kernel = ?", series.kernel) == 0) {
            store::withdraw_imported_kernel(db_, series.kernel);
        }
        const bool is_gone = db_.run(R"(
            DELETE FROM platforms WHERE name = ? AND identity LIKE 'imported:%'
            AND NOT EXISTS (SELECT 1 FROM series WHERE platform = platforms.id)
            AND NOT EXISTS (SELECT 1 FROM platform_aliases WHERE platform = platforms.id))",
                                     series.platform.name) != 0;
        db_.run("INSERT INTO changed_kernels VALUES (?)",
                is_gone ? std::nullopt : std::optional(series.kernel));
    }
}

void InactiveRows::put_back(std::int64_t inactive_series) {
    store::Rows names = db_.query(R"(
        SELECT kernel, application, problem, platform, description
        FROM inactive_series WHERE id = ?)",
                                  inactive_series);
    names.next();
    const std::string spelling = names.text(3);
    const bool is_there = db_.integer("SELECT 1 FROM kernels WHERE name = ? AND version = ?",
                                      names.text(0), imported_version) != 0;
    const std::int64_t kernel =
        store::store_imported_kernel(db_, names.text(0), is_there ? "" : names.text(1));
    check_objective(db_, inactive_series, kernel, names.text(0));
    const std::int64_t series =
        store::ensure_series(db_, kernel, parse_problem(names.text(2)),
                             platform_for(db_, spelling, names.optional_text(4)));
    const bool is_alias = store::platform_name(db_, spelling) != spelling;
    const auto ids = db_.integers(R"(
        SELECT id FROM inactive_measurements i
        WHERE series = ?1 AND withdrawal IS NULL AND NOT (?3 AND EXISTS (
            SELECT 1 FROM measurements WHERE series = ?2 AND settings = i.settings
            AND status = i.status AND time_ns IS i.time_ns AND measured_ms = i.measured_ms
            AND metrics = i.metrics))
        ORDER BY id)",
                                  inactive_series, series, is_alias);
    if (ids.empty()) {
        return;
    }
    touch(series);
    // The rows have one context. It must name the alias, for that to be undone.
    auto context = decode<RunContext>(db_.text(R"(
        SELECT c.description FROM inactive_measurements m JOIN contexts c ON c.id = m.context
        WHERE m.id = ?)",
                                               ids.front())
                                          .value_or("{}"));
    if (is_alias) {
        context["imported_as"] = spelling;
    }
    const std::int64_t context_id = store::store_context(db_, context);
    for (const std::int64_t id : ids) {
        db_.run(R"(
            INSERT INTO measurements (id, series, settings, status, time_ns, samples_ns, message,
                context, measured_ms, metrics, limit_compiling, load)
            SELECT id, ?, settings, status, time_ns, samples_ns, message,
                ?, measured_ms, metrics, 0, 0
            FROM inactive_measurements WHERE id = ?)",
                series, context_id, id);
        db_.run("DELETE FROM inactive_measurements WHERE id = ?", id);
    }
    db_.run("UPDATE removals SET measurements = measurements - ?", std::int64_t{std::ssize(ids)});
}

std::vector<ChangedBest> InactiveRows::finish(std::int64_t now_ms) {
    // A platform's own rows come first, so that it is those of an alias that are the repeats.
    const auto waiting = db_.integers(R"(
        SELECT id FROM inactive_series s WHERE EXISTS (
            SELECT 1 FROM inactive_measurements WHERE series = s.id AND withdrawal IS NULL)
        ORDER BY platform IN (SELECT alias FROM platform_aliases), id)");
    for (const std::int64_t series : waiting) {
        put_back(series);
    }
    db_.run(R"(
        DELETE FROM inactive_series
        WHERE NOT EXISTS (SELECT 1 FROM inactive_measurements WHERE series = inactive_series.id))");
    remove_empty_series(now_ms);
    for (const std::int64_t series : touched_) {
        list_values(db_, series);
    }
    refresh_imported(db_, {touched_.begin(), touched_.end()});
    for (const std::int64_t series : touched_) {
        renew_record(db_, series, now_ms);
        bests_.at(names_of_series(db_, series)).now = best_settings(db_, series);
    }
    std::vector<ChangedBest> changed;
    for (const auto& [names, best] : bests_) {
        if (best.was != best.now) {
            changed.push_back(best);
        }
    }
    return changed;
}

} // namespace crosstune::imports
