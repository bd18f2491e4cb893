#include "server/upkeep/withdraw.hpp"

#include "schema/json/wire.hpp"
#include "server/imports/import_log.hpp"
#include "server/imports/inactive_rows.hpp"
#include "server/queries/records.hpp"
#include "server/scheduler/cross_application.hpp"
#include "server/scheduler/jobs.hpp"
#include "server/store/audit.hpp"
#include "server/store/kernels.hpp"
#include "server/store/platforms.hpp"
#include "server/upkeep/instant.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace crosstune {
namespace {

using Ids = std::vector<std::int64_t>;

struct Extent {
    std::string node;
    std::optional<std::int64_t> platform;
    std::int64_t since_ms = std::numeric_limits<std::int64_t>::min();
    std::int64_t until_ms = std::numeric_limits<std::int64_t>::max();
    /// In place of all that: the ids that a merge gave out.
    std::optional<std::int64_t> first_id;
    std::optional<std::int64_t> last_id;
};

/// What leaves one series.
struct Affected {
    Ids rounds;
    Ids measurements;
    /// The winner of the latest round that stays.
    std::optional<Settings> best;
};

Ids ids_of(Rows rows) {
    Ids ids;
    while (rows.next()) {
        ids.push_back(rows.integer(0));
    }
    return ids;
}

/// Of the measurements after the one with that id.
Ids series_in(Connection& db, const Extent& extent, std::int64_t after) {
    return ids_of(db.query(
        "SELECT DISTINCT series FROM measurements NOT INDEXED WHERE context IN (SELECT id FROM "
        "contexts WHERE json_extract(description, '$.node') = ?1) AND measured_ms BETWEEN ?2 AND "
        "?3 AND (?4 IS NULL OR series IN (SELECT id FROM series WHERE platform = ?4)) AND id > ?5",
        extent.node, extent.since_ms, extent.until_ms, extent.platform, after));
}

/// A round goes whole, since it is one comparison. So does one that came too late to meet the
/// best, and only handed on a winner that is going.
Affected select_from(Connection& db, std::int64_t series, const Extent& extent) {
    Affected affected;
    Ids touched;
    for (Rows rows = db.query(
             "SELECT m.id, m.round FROM measurements m JOIN contexts c ON c.id = m.context WHERE "
             "m.series = ? AND coalesce(m.id BETWEEN ? AND ?, json_extract(c.description, "
             "'$.node') = ? AND m.measured_ms BETWEEN ? AND ?)",
             series, extent.first_id, extent.last_id, extent.node, extent.since_ms,
             extent.until_ms);
         rows.next();) {
        rows.is_null(1) ? affected.measurements.push_back(rows.integer(0))
                        : touched.push_back(rows.integer(1));
    }
    for (Rows rounds = db.query(
             "SELECT id, winner, winner IS NULL OR EXISTS (SELECT 1 FROM measurements WHERE round "
             "= r.id AND settings = r.winner) FROM rounds r WHERE series = ? ORDER BY id",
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
        for (const std::int64_t id :
             ids_of(db.query("SELECT id FROM measurements WHERE round = ?", rounds.integer(0)))) {
            affected.measurements.push_back(id);
        }
    }
    return affected;
}

void refresh(Connection& db, std::int64_t id, std::int64_t now_ms) {
    const Series series = load_series(db, id);
    count_visited(db, id);
    note_record(db, series, now_ms);
    queue_cross_application(db, series, 0);
}

void move_out(Connection& db, std::int64_t withdrawal, std::int64_t series,
              const Affected& affected, std::int64_t now_ms) {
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
    db.run("DELETE FROM records WHERE (version, problem, platform, time_ns) IN (SELECT k.version, "
           "s.problem, p.name, w.time_ns FROM withdrawn_measurements w JOIN series s ON s.id = "
           "w.series JOIN kernels k ON k.id = s.kernel JOIN platforms p ON p.id = s.platform WHERE "
           "w.withdrawal = ? AND w.series = ? AND w.round IS NOT NULL)",
           withdrawal, series);
    // A best that the node had checked after a change of software is stale again.
    db.run("UPDATE OR IGNORE rechecks SET (checked_ms, time_ns, slowdown, lease) = (NULL, NULL, "
           "NULL, NULL) WHERE series = ?2 AND time_ns IN (SELECT time_ns FROM "
           "withdrawn_measurements WHERE withdrawal = ?1 AND series = ?2 AND round IS NOT NULL)",
           withdrawal, series);
    queue_rechecks(db);
    refresh(db, series, now_ms);
}

void note_change(Connection& db, std::int64_t id, const std::optional<Settings>& was,
                 const std::optional<Settings>& now, Withdrawal& report) {
    if (was != now) {
        const Series series = load_series(db, id);
        const StoredKernel stored = latest_of_version(db, series.kernel);
        report.changed_bests.push_back(
            {stored.kernel.name, stored.version, series.problem, series.platform.name, was, now});
    }
}

/// Takes out what another withdrawal had taken of a merge that is withdrawn.
void withdraw_again(Connection& db, std::int64_t series, const Withdrawal& merge,
                    std::int64_t now_ms) {
    const IdRanges ids = ids_of_import(db, *merge.import);
    for (const auto& [first, last] : ids.runs()) {
        if (db.integer(
                "SELECT 1 FROM measurements NOT INDEXED WHERE id BETWEEN ? AND ? AND series = ?",
                first, last, series) != 0) {
            move_out(db, merge.id, series,
                     select_from(db, series, {.first_id = first, .last_id = last}), now_ms);
        }
    }
}

Extent extent_of(Connection& db, const WithdrawRequest& request, std::int64_t now_ms) {
    Extent extent{.node = request.node};
    if (!request.since.empty()) {
        extent.since_ms = parse_instant("since", request.since, now_ms);
    }
    if (!request.until.empty()) {
        extent.until_ms = parse_instant("until", request.until, now_ms);
        if (extent.until_ms > now_ms) {
            throw InputError("until: that is still to come; stop the node's agent, and withdraw "
                             "what it has measured");
        }
    }
    if (!request.platform.empty() && (extent.platform = platform_id(db, request.platform)) == 0) {
        throw InputError(fmt::format(R"(unknown platform "{}"; `crosstune platforms` lists them)",
                                     request.platform));
    }
    return extent;
}

[[noreturn]] void nothing_to_withdraw(Connection& db, const std::string& node) {
    std::vector<std::string> nodes;
    for (Rows rows = db.query("SELECT DISTINCT json_extract(description, '$.node') AS node FROM "
                              "contexts WHERE node IS NOT NULL ORDER BY node");
         rows.next();) {
        nodes.push_back(rows.text(0));
    }
    throw NotFound(nodes.empty() || contains(nodes, node)
                       ? fmt::format("{} has no results there to withdraw", node)
                       : fmt::format(R"(no result comes from a node "{}" ({}))", node,
                                     suggest(node, nodes, "nodes")));
}

} // namespace

Withdrawal withdraw(Database& database, const WithdrawRequest& request, const Bearer& who,
                    std::int64_t now_ms) {
    Extent extent;
    Ids affected;
    std::int64_t searched = 0;
    // The search through all measurements keeps no writer waiting.
    database.read([&](Connection& db) {
        extent = extent_of(db, request, now_ms);
        affected = series_in(db, extent, 0);
        searched = db.integer("SELECT max(id) FROM measurements");
        if (affected.empty()) {
            nothing_to_withdraw(db, request.node);
        }
    });
    const auto since_ms = request.since.empty() ? std::nullopt : std::optional(extent.since_ms);
    // With no end given, all that is stored goes even if the node's clock ran ahead, and what the
    // node measures from now on counts.
    const std::int64_t until_ms = request.until.empty() ? now_ms : extent.until_ms;
    Withdrawal report{.node = request.node,
                      .platform = request.platform,
                      .since = since_ms ? std::optional(timestamp_text(*since_ms)) : std::nullopt,
                      .until = timestamp_text(until_ms),
                      .reason = request.reason,
                      .withdrawn_by = who.name};
    const auto work = [&](Connection& db) {
        if (!request.dry_run) {
            report.id = db.integer("INSERT INTO withdrawals VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL) "
                                   "RETURNING id",
                                   extent.node, extent.platform, since_ms, until_ms, request.reason,
                                   who.name);
            record_action(db, who, now_ms,
                          fmt::format("made withdrawal {} of {}", report.id, extent.node));
        }
        for (const std::int64_t series : series_in(db, extent, searched)) {
            if (!contains(affected, series)) {
                affected.push_back(series);
            }
        }
        for (const std::int64_t series : affected) {
            const Affected rows = select_from(db, series, extent);
            report.measurements += std::ssize(rows.measurements);
            note_change(db, series, load_best(db, series), rows.best, report);
            if (!request.dry_run) {
                move_out(db, report.id, series, rows, now_ms);
            }
        }
    };
    request.dry_run ? database.read(work) : database.write(work);
    return report;
}

void withdraw_latecomers(Connection& db, std::int64_t series, const std::string& node,
                         std::int64_t now_ms) {
    Rows rows = db.query(
        "SELECT id, since_ms, until_ms FROM withdrawals WHERE node = ?1 AND import IS NULL AND "
        "(platform IS NULL OR platform = (SELECT platform FROM series WHERE id = "
        "?2))",
        node, series);
    while (rows.next()) {
        Extent extent{.node = node, .until_ms = rows.integer(2)};
        extent.since_ms = rows.is_null(1) ? extent.since_ms : rows.integer(1);
        if (const Affected late = select_from(db, series, extent); !late.measurements.empty()) {
            move_out(db, rows.integer(0), series, late, now_ms);
        }
    }
}

void withdraw_merged(Connection& db, std::int64_t first_id, std::int64_t last_id,
                     Withdrawal& withdrawal, std::int64_t now_ms) {
    for (const std::int64_t series : ids_of(db.query(
             "SELECT DISTINCT series FROM measurements NOT INDEXED WHERE id BETWEEN ? AND ?",
             first_id, last_id))) {
        const Affected affected =
            select_from(db, series, {.first_id = first_id, .last_id = last_id});
        withdrawal.measurements += std::ssize(affected.measurements);
        note_change(db, series, load_best(db, series), affected.best, withdrawal);
        move_out(db, withdrawal.id, series, affected, now_ms);
    }
}

Withdrawal undo_withdrawal(Connection& db, std::int64_t id, std::int64_t now_ms) {
    const std::vector<Withdrawal> all = list_withdrawals(db).withdrawals;
    const auto found = std::ranges::find(all, id, &Withdrawal::id);
    if (found == all.end()) {
        throw NotFound(
            fmt::format("there is no withdrawal {}; `crosstune withdraw --list` has them", id));
    }
    Withdrawal report = *found;
    std::map<std::int64_t, std::optional<Settings>> bests;
    for (const std::int64_t series : ids_of(db.query(
             "SELECT DISTINCT series FROM withdrawn_measurements WHERE withdrawal = ?", id))) {
        bests[series] = load_best(db, series);
    }
    db.run("INSERT INTO rounds SELECT id, series, kind, winner FROM withdrawn_rounds WHERE "
           "withdrawal = ?",
           id);
    db.run("INSERT INTO measurements SELECT id, series, settings, status, time_ns, samples_ns, "
           "message, limit_s, limit_compiling, round, context, load, measured_ms, metrics FROM "
           "withdrawn_measurements WHERE withdrawal = ?",
           id);
    db.run("UPDATE profiles SET measurement = withdrawn, withdrawn = NULL WHERE withdrawn IN "
           "(SELECT id FROM withdrawn_measurements WHERE withdrawal = ?)",
           id);
    db.run("UPDATE removals SET measurements = measurements - ?",
           db.run("DELETE FROM withdrawn_measurements WHERE withdrawal = ?", id));
    db.run("DELETE FROM withdrawn_rounds WHERE withdrawal = ?", id);
    if (report.import) {
        // Some may have gone with a later withdrawal, of another file that has them too.
        const IdRanges ids = ids_of_import(db, *report.import);
        for (const auto& [first, last] : ids.runs()) {
            db.run("UPDATE inactive_measurements SET withdrawal = NULL WHERE id BETWEEN ? AND ?",
                   first, last);
        }
        report.changed_bests = InactiveRows(db).finish(now_ms);
    }
    db.run("DELETE FROM withdrawals WHERE id = ?", id);
    for (const auto& [series, was] : bests) {
        // Another withdrawal may cover some of the same rows.
        for (const Withdrawal& other : all) {
            if (!other.import) {
                withdraw_latecomers(db, series, other.node, now_ms);
            } else if (other.id != id) {
                withdraw_again(db, series, other, now_ms);
            }
        }
        refresh(db, series, now_ms);
        note_change(db, series, was, load_best(db, series), report);
    }
    return report;
}

WithdrawalsReport list_withdrawals(Connection& db) {
    WithdrawalsReport report;
    Rows rows = db.query(
        "SELECT w.id, w.node, p.name, w.since_ms, w.until_ms, w.reason, w.withdrawn_by, (SELECT "
        "count(*) FROM withdrawn_measurements WHERE withdrawal = w.id) + (SELECT count(*) FROM "
        "inactive_measurements WHERE withdrawal = w.id), w.import, i.file FROM withdrawals w LEFT "
        "JOIN imports i ON i.id = w.import LEFT "
        "JOIN platforms p ON p.id = w.platform ORDER BY w.id");
    while (rows.next()) {
        report.withdrawals.push_back(
            {rows.integer(0),
             rows.text(1),
             rows.text(2),
             rows.is_null(3) ? std::nullopt : std::optional(timestamp_text(rows.integer(3))),
             timestamp_text(rows.integer(4)),
             rows.text(5),
             rows.text(6),
             rows.integer(7),
             {},
             rows.is_null(8) ? std::nullopt : std::optional(rows.integer(8)),
             rows.optional_text(9)});
    }
    report.imports = list_imports(db);
    return report;
}

} // namespace crosstune
