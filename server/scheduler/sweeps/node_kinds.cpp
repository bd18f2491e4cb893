#include "server/scheduler/sweeps/node_kinds.hpp"

#include "schema/json/wire.hpp"
#include "server/scheduler/jobs.hpp"
#include "server/scheduler/permissions/ownership.hpp"
#include "server/scheduler/sweeps/placement.hpp"
#include "server/scheduler/sweeps/sweep_report.hpp"
#include "system/dates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

namespace crosstune::scheduler {
namespace {

using Names = std::vector<std::string>;

/// An unchanged note is dated anew this often, since each change costs a flush to disk.
constexpr std::int64_t note_refresh_ms = 60'000;

/// The oldest first.
std::vector<std::int64_t> sweeps_naming(store::Connection& db, const std::string& label) {
    return db.integers("SELECT sweep FROM node_kinds WHERE label = ? ORDER BY sweep", label);
}

/// Whether the kind is still to come, or has a job that an agent could lease now.
bool has_work(store::Connection& db, const Moment& moment, std::int64_t sweep,
              const std::string& label) {
    return db.integer(
               R"(
        SELECT n.platforms IS NULL OR EXISTS (
            SELECT 1 FROM sweep_jobs sj JOIN jobs j ON j.id = sj.job
            JOIN series s ON s.id = j.series JOIN platforms p ON p.id = s.platform
            WHERE sj.sweep = n.sweep AND j.state IN ('queued', 'leased')
              AND p.name IN (SELECT value FROM json_each(n.platforms)) AND NOT EXISTS (
                  SELECT 1 FROM jobs WHERE state = 'leased' AND series = s.id AND expires_ms > ?))
        FROM node_kinds n JOIN sweeps w ON w.id = n.sweep
        WHERE n.sweep = ? AND n.label = ? AND NOT w.cancelled)",
               moment.now_ms, sweep, label) != 0;
}

/// Tuning that no other kind of the sweep can do fails. Cross-application stays queued.
void fail_node_kind(store::Connection& db, const Moment& moment, std::int64_t sweep,
                    const std::string& label, const std::string& error) {
    db.run("UPDATE node_kinds SET error = ? WHERE sweep = ? AND label = ? AND error IS NULL", error,
           sweep, label);
    const std::vector<std::int64_t> jobs = db.integers(R"(
        SELECT id FROM jobs WHERE id IN (SELECT job FROM sweep_jobs WHERE sweep = ?1)
          AND kind = 'tune' AND (state = 'queued' OR state = 'leased' AND expires_ms <= ?2)
          AND (SELECT name FROM platforms WHERE id = jobs.platform) NOT IN (
              SELECT e.value FROM node_kinds n, json_each(n.platforms) e
              WHERE n.sweep = ?1 AND n.error IS NULL))",
                                                       sweep, moment.now_ms);
    for (const std::int64_t job : jobs) {
        fail_job(db, job, "no more agents will come for it");
    }
}

/// The platforms of the latest connected agent that has the label and runs the sweep's kernel.
std::vector<Platform> offered_to(store::Connection& db, const Moment& moment, std::int64_t sweep,
                                 const std::string& label) {
    std::vector<Platform> offered;
    store::Rows rows = db.query(
        R"(
        SELECT p.description FROM agent_platforms ap JOIN platforms p ON p.id = ap.platform
        WHERE ap.agent = (
            SELECT a.id FROM agents a JOIN agent_kernels ak ON ak.agent = a.id
            JOIN bundles b ON b.kernel = ak.kernel JOIN sweeps s ON s.bundle = b.id
            WHERE s.id = ? AND a.label = ? AND a.expires_ms > ? ORDER BY a.seen_ms DESC LIMIT 1)
        ORDER BY p.name)",
        sweep, label, moment.now_ms);
    while (rows.next()) {
        offered.push_back(decode<Platform>(rows.text(0)));
    }
    return offered;
}

} // namespace

void check_label(const std::string& label) {
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
    };
    if (label.empty() || label.size() > 64 || !std::ranges::all_of(label, is_plain)) {
        throw InputError(fmt::format(
            R"("{}" is no name for a kind of node: use 1 to 64 letters, digits, "-", "_" and ".")",
            label));
    }
}

void check_node_kind(store::Connection& db, const store::Bearer& who, const std::string& label) {
    for (const std::int64_t sweep : sweeps_naming(db, label)) {
        check_sweep(db, who, sweep);
    }
}

void await_node_kind(store::Connection& db, std::int64_t sweep, const std::string& label,
                     const std::vector<Problem>& problems, const Names& wanted) {
    Names texts;
    for (const Problem& problem : problems) {
        texts.push_back(to_text(problem));
    }
    db.run("INSERT OR IGNORE INTO node_kinds (sweep, label, problems, wanted) VALUES (?, ?, ?, ?)",
           sweep, label, encode(texts), encode(wanted));
}

void admit_node_kind(store::Connection& db, std::int64_t sweep, const std::string& label,
                     const std::vector<Platform>& offered) {
    store::Rows row = db.query(R"(
        SELECT n.problems, n.wanted, s.search, s.warnings, b.hash, b.kernel
        FROM awaited_node_kinds n JOIN sweeps s ON s.id = n.sweep JOIN bundles b ON b.id = s.bundle
        WHERE n.sweep = ? AND n.label = ?)",
                               sweep, label);
    if (!row.next()) {
        return;
    }
    SweepPlan plan;
    plan.wanted = decode<Names>(row.text(1));
    plan.search = decode<SearchOptions>(row.text(2));
    plan.warnings = decode<Names>(row.text(3));
    for (const std::string& text : decode<Names>(row.text(0))) {
        plan.problems.push_back(parse_problem(text));
    }
    // What is wrong with one sweep must not turn the agent away.
    try {
        plan.package = package::open_package(store::load_bundle(db, row.text(4)));
        place_among(offered, plan);
        queue_tuning(db, sweep, row.integer(5), plan);
    } catch (const Unavailable&) {
        throw;
    } catch (const Error& error) {
        plan.warnings.push_back(fmt::format("nothing runs on {}: {}", label, error.what()));
    }
    db.run("UPDATE sweeps SET warnings = ? WHERE id = ?", encode(plan.warnings), sweep);
    db.run("UPDATE node_kinds SET platforms = ? WHERE sweep = ? AND label = ?",
           encode(names_of(offered)), sweep, label);
}

bool admit_agent(store::Connection& db, const Moment& moment, const std::string& label) {
    if (db.integer("SELECT 1 FROM awaited_node_kinds WHERE label = ?", label) == 0) {
        return false;
    }
    bool admitted = false;
    for (const std::int64_t sweep : sweeps_naming(db, label)) {
        if (const auto offered = offered_to(db, moment, sweep, label); !offered.empty()) {
            admit_node_kind(db, sweep, label, offered);
            admitted = true;
        }
    }
    return admitted;
}

std::vector<NodeKind> node_kinds_of(store::Connection& db, const Moment& moment,
                                    std::int64_t sweep) {
    std::vector<NodeKind> kinds;
    store::Rows rows =
        db.query("SELECT label, platforms, note, noted_ms, error FROM node_kinds WHERE sweep = ? "
                 "ORDER BY rowid",
                 sweep);
    while (rows.next()) {
        NodeKind& kind = kinds.emplace_back();
        kind.label = rows.text(0);
        kind.arrived = !rows.is_null(1);
        kind.platforms = decode<Names>(rows.optional_text(1).value_or("[]"));
        kind.note = rows.text(2);
        kind.noted_at = rows.optional_timestamp(3);
        kind.error = rows.optional_text(4);
        kind.pending = !kind.error && has_work(db, moment, sweep, kind.label);
    }
    return kinds;
}

SweepState state_with_node_kinds(store::Connection& db, const SweepReport& report) {
    SweepState state = report.state;
    for (const NodeKind& kind : report.node_kinds) {
        const bool owes =
            std::ranges::find_first_of(kind.platforms, report.unserved) != kind.platforms.end();
        if (kind.error) {
            state = SweepState::failed;
        } else if (!kind.arrived || owes) {
            return SweepState::waiting;
        }
    }
    const bool ran_nowhere = !report.node_kinds.empty() &&
                             db.integer("SELECT 1 FROM sweep_jobs WHERE sweep = ?", report.id) == 0;
    return ran_nowhere ? SweepState::failed : state;
}

bool is_served_for(store::Connection& db, const Moment& moment, std::int64_t sweep,
                   const std::string& platform) {
    return db.integer(R"(
        SELECT 1 FROM node_kinds n JOIN agents a ON a.label = n.label
        JOIN agent_platforms ap ON ap.agent = a.id JOIN platforms p ON p.id = ap.platform
        WHERE n.sweep = ? AND p.name = ? AND a.expires_ms > ?)",
                      sweep, platform, moment.now_ms) != 0;
}

NodeKindReport report_node_kind(store::Connection& db, const Moment& moment,
                                const std::string& label) {
    NodeKindReport report;
    report.sweeps = sweeps_naming(db, label);
    if (report.sweeps.empty()) {
        throw NotFound(fmt::format(R"(no sweep is for the nodes "{}")", label));
    }
    std::set<std::string> platforms;
    for (const std::int64_t sweep : report.sweeps) {
        for (const NodeKind& kind : node_kinds_of(db, moment, sweep)) {
            if (kind.label == label) {
                report.pending = report.pending || kind.pending;
                platforms.insert(kind.platforms.begin(), kind.platforms.end());
            }
        }
    }
    report.platforms.assign(platforms.begin(), platforms.end());
    const auto is_open = [&](std::int64_t sweep) {
        const SweepState state = report_sweep(db, moment, sweep).state;
        return state == SweepState::running || state == SweepState::waiting;
    };
    // The latest is the last to end.
    report.open =
        report.pending || std::any_of(report.sweeps.rbegin(), report.sweeps.rend(), is_open);
    report.progress = db.integer(
        R"(
        SELECT (SELECT count(platforms) FROM node_kinds WHERE label = ?1)
            + total(j.measured + (j.state NOT IN ('queued', 'leased')))
        FROM node_kinds n JOIN sweep_jobs sj ON sj.sweep = n.sweep JOIN jobs j ON j.id = sj.job
        JOIN series s ON s.id = j.series JOIN platforms p ON p.id = s.platform
        WHERE n.label = ?1 AND p.name IN (SELECT value FROM json_each(n.platforms)))",
        label);
    report.agents = db.integer("SELECT count(*) FROM agents WHERE label = ? AND expires_ms > ?",
                               label, moment.now_ms);
    return report;
}

void note_node_kind(store::Connection& db, const Moment& moment, const std::string& label,
                    const NodeKindNote& note) {
    db.run("UPDATE node_kinds SET note = ?1, noted_ms = ?2 "
           "WHERE label = ?3 AND (note <> ?1 OR coalesce(noted_ms, 0) <= ?2 - ?4)",
           note.note, moment.now_ms, label, note_refresh_ms);
    if (!note.error) {
        return;
    }
    for (const std::int64_t sweep : sweeps_naming(db, label)) {
        if (has_work(db, moment, sweep, label)) {
            fail_node_kind(db, moment, sweep, label, *note.error);
        }
    }
}

} // namespace crosstune::scheduler
