#include "server/upkeep/withdraw.hpp"

#include "schema/json/wire.hpp"
#include "server/imports/import_log.hpp"
#include "server/imports/inactive_rows.hpp"
#include "server/scheduler/withdrawn_rows.hpp"
#include "server/store/audit.hpp"
#include "server/store/kernels.hpp"
#include "server/store/platforms.hpp"
#include "server/upkeep/instant.hpp"
#include "system/dates.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::upkeep {
namespace {

/// Of the measurements after the one with that id.
std::vector<std::int64_t> series_in(store::Connection& db, const scheduler::WithdrawalScope& scope,
                                    std::int64_t after) {
    return db.integers(
        R"(
        SELECT DISTINCT series FROM measurements NOT INDEXED
        WHERE context IN (SELECT id FROM contexts WHERE json_extract(description, '$.node') = ?1)
          AND measured_ms BETWEEN ?2 AND ?3
          AND (?4 IS NULL OR series IN (SELECT id FROM series WHERE platform = ?4)) AND id > ?5)",
        scope.node, scope.since_ms, scope.until_ms, scope.platform, after);
}

void note_change(store::Connection& db, std::int64_t id, const std::optional<Settings>& was,
                 const std::optional<Settings>& now, Withdrawal& report) {
    if (was != now) {
        const store::Series series = store::load_series(db, id);
        const store::StoredKernel stored = store::latest_of_version(db, series.kernel);
        report.changed_bests.push_back(
            {stored.kernel.name, stored.version, series.problem, series.platform.name, was, now});
    }
}

/// Takes out what another withdrawal had taken of a merge that is withdrawn.
void withdraw_again(store::Connection& db, std::int64_t series, const Withdrawal& merge,
                    std::int64_t now_ms) {
    const imports::IdRanges ids = imports::ids_of_import(db, *merge.import);
    for (const auto& [first, last] : ids.runs()) {
        if (db.integer(
                "SELECT 1 FROM measurements NOT INDEXED WHERE id BETWEEN ? AND ? AND series = ?",
                first, last, series) != 0) {
            scheduler::withdraw_rows(
                db, merge.id, series,
                scheduler::rows_in_scope(db, series, {.first_id = first, .last_id = last}), now_ms);
        }
    }
}

scheduler::WithdrawalScope scope_of(store::Connection& db, const WithdrawRequest& request,
                                    std::int64_t now_ms) {
    scheduler::WithdrawalScope scope{.node = request.node};
    if (!request.since.empty()) {
        scope.since_ms = parse_instant("since", request.since, now_ms);
    }
    if (!request.until.empty()) {
        scope.until_ms = parse_instant("until", request.until, now_ms);
        if (scope.until_ms > now_ms) {
            throw InputError("until: that is still to come; stop the node's agent, and withdraw "
                             "what it has measured");
        }
    }
    if (!request.platform.empty() &&
        (scope.platform = store::platform_id(db, request.platform)) == 0) {
        throw InputError(fmt::format(R"(unknown platform "{}"; `crosstune platforms` lists them)",
                                     request.platform));
    }
    return scope;
}

[[noreturn]] void nothing_to_withdraw(store::Connection& db, const std::string& node) {
    const std::vector<std::string> nodes =
        db.texts("SELECT DISTINCT json_extract(description, '$.node') AS node FROM contexts "
                 "WHERE node IS NOT NULL ORDER BY node");
    throw NotFound(nodes.empty() || contains(nodes, node)
                       ? fmt::format("{} has no results there to withdraw", node)
                       : fmt::format(R"(no result comes from a node "{}" ({}))", node,
                                     suggest(node, nodes, "nodes")));
}

} // namespace

Withdrawal withdraw(store::Database& database, const WithdrawRequest& request,
                    const store::Bearer& who, std::int64_t now_ms) {
    scheduler::WithdrawalScope scope;
    std::vector<std::int64_t> affected;
    std::int64_t searched = 0;
    // The search through all measurements keeps no writer waiting.
    database.read([&](store::Connection& db) {
        scope = scope_of(db, request, now_ms);
        affected = series_in(db, scope, 0);
        searched = db.integer("SELECT max(id) FROM measurements");
        if (affected.empty()) {
            nothing_to_withdraw(db, request.node);
        }
    });
    const auto since_ms = request.since.empty() ? std::nullopt : std::optional(scope.since_ms);
    // With no end given, all that is stored goes even if the node's clock ran ahead, and what the
    // node measures from now on counts.
    const std::int64_t until_ms = request.until.empty() ? now_ms : scope.until_ms;
    Withdrawal report{.node = request.node,
                      .platform = request.platform,
                      .since = since_ms ? std::optional(timestamp_text(*since_ms)) : std::nullopt,
                      .until = timestamp_text(until_ms),
                      .reason = request.reason,
                      .withdrawn_by = who.name};
    const auto work = [&](store::Connection& db) {
        if (!request.dry_run) {
            report.id = db.integer("INSERT INTO withdrawals VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL) "
                                   "RETURNING id",
                                   scope.node, scope.platform, since_ms, until_ms, request.reason,
                                   who.name);
            store::record_action(db, who, now_ms,
                                 fmt::format("made withdrawal {} of {}", report.id, scope.node));
        }
        for (const std::int64_t series : series_in(db, scope, searched)) {
            if (!contains(affected, series)) {
                affected.push_back(series);
            }
        }
        for (const std::int64_t series : affected) {
            const scheduler::WithdrawnRows rows = scheduler::rows_in_scope(db, series, scope);
            report.measurements += std::ssize(rows.measurements);
            note_change(db, series, store::load_best(db, series), rows.best, report);
            if (!request.dry_run) {
                scheduler::withdraw_rows(db, report.id, series, rows, now_ms);
            }
        }
    };
    request.dry_run ? database.read(work) : database.write(work);
    return report;
}

void withdraw_merged(store::Connection& db, std::int64_t first_id, std::int64_t last_id,
                     Withdrawal& withdrawal, std::int64_t now_ms) {
    for (const std::int64_t series : db.integers(
             "SELECT DISTINCT series FROM measurements NOT INDEXED WHERE id BETWEEN ? AND ?",
             first_id, last_id)) {
        const scheduler::WithdrawnRows affected =
            scheduler::rows_in_scope(db, series, {.first_id = first_id, .last_id = last_id});
        withdrawal.measurements += std::ssize(affected.measurements);
        note_change(db, series, store::load_best(db, series), affected.best, withdrawal);
        scheduler::withdraw_rows(db, withdrawal.id, series, affected, now_ms);
    }
}

Withdrawal undo_withdrawal(store::Connection& db, std::int64_t id, std::int64_t now_ms) {
    const std::vector<Withdrawal> all = list_withdrawals(db).withdrawals;
    const auto found = std::ranges::find(all, id, &Withdrawal::id);
    if (found == all.end()) {
        throw NotFound(
            fmt::format("there is no withdrawal {}; `crosstune withdraw --list` has them", id));
    }
    Withdrawal report = *found;
    std::map<std::int64_t, std::optional<Settings>> bests;
    for (const std::int64_t series : db.integers(
             "SELECT DISTINCT series FROM withdrawn_measurements WHERE withdrawal = ?", id)) {
        bests[series] = store::load_best(db, series);
    }
    db.run("INSERT INTO rounds SELECT id, series, kind, winner FROM withdrawn_rounds "
           "WHERE withdrawal = ?",
           id);
    db.run(R"(
        INSERT INTO measurements
        SELECT id, series, settings, status, time_ns, samples_ns, message, limit_s, limit_compiling,
            round, context, load, measured_ms, metrics
        FROM withdrawn_measurements WHERE withdrawal = ?)",
           id);
    db.run("UPDATE profiles SET measurement = withdrawn, withdrawn = NULL "
           "WHERE withdrawn IN (SELECT id FROM withdrawn_measurements WHERE withdrawal = ?)",
           id);
    db.run("UPDATE removals SET measurements = measurements - ?",
           db.run("DELETE FROM withdrawn_measurements WHERE withdrawal = ?", id));
    db.run("DELETE FROM withdrawn_rounds WHERE withdrawal = ?", id);
    if (report.import) {
        // Some may have gone with a later withdrawal, of another file that has them too.
        const imports::IdRanges ids = imports::ids_of_import(db, *report.import);
        for (const auto& [first, last] : ids.runs()) {
            db.run("UPDATE inactive_measurements SET withdrawal = NULL WHERE id BETWEEN ? AND ?",
                   first, last);
        }
        report.changed_bests = imports::InactiveRows(db).finish(now_ms);
    }
    db.run("DELETE FROM withdrawals WHERE id = ?", id);
    for (const auto& [series, was] : bests) {
        // Another withdrawal may cover some of the same rows.
        for (const Withdrawal& other : all) {
            if (!other.import) {
                scheduler::withdraw_late_results(db, series, other.node, now_ms);
            } else if (other.id != id) {
                withdraw_again(db, series, other, now_ms);
            }
        }
        scheduler::refresh_series(db, series, now_ms);
        note_change(db, series, was, store::load_best(db, series), report);
    }
    return report;
}

WithdrawalsReport list_withdrawals(store::Connection& db) {
    WithdrawalsReport report;
    store::Rows rows = db.query(
        R"(
        SELECT w.id, w.node, p.name, w.since_ms, w.until_ms, w.reason, w.withdrawn_by,
            (SELECT count(*) FROM withdrawn_measurements WHERE withdrawal = w.id)
            + (SELECT count(*) FROM inactive_measurements WHERE withdrawal = w.id), w.import, i.file
        FROM withdrawals w LEFT JOIN imports i ON i.id = w.import
        LEFT JOIN platforms p ON p.id = w.platform ORDER BY w.id)");
    while (rows.next()) {
        report.withdrawals.push_back({.id = rows.integer(0),
                                      .node = rows.text(1),
                                      .platform = rows.text(2),
                                      .since = rows.optional_timestamp(3),
                                      .until = timestamp_text(rows.integer(4)),
                                      .reason = rows.text(5),
                                      .withdrawn_by = rows.text(6),
                                      .measurements = rows.integer(7),
                                      .import = rows.optional_integer(8),
                                      .file = rows.optional_text(9)});
    }
    report.imports = imports::list_imports(db);
    return report;
}

} // namespace crosstune::upkeep
