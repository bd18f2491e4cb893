#include "server/scheduler/rechecks.hpp"

#include "schema/json/wire.hpp"
#include "schema/metric_names.hpp"
#include "server/queries/results/best.hpp"
#include "server/queries/results/rechecks.hpp"
#include "server/scheduler/jobs.hpp"
#include "system/dates.hpp"
#include "tuner/space/translation.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace crosstune::scheduler {
namespace {

/// Times from different days and nodes differ by a few percent with no cause.
constexpr double clear_slowdown = 1.1;
constexpr std::int64_t most_libraries = 200;

/// Returns how many bests it marked. Unless the version replaces another on its node, that node has
/// only joined, which is no reason to check a best again that has already run with the version.
std::int64_t mark_stale(store::Connection& db, const Moment& moment, std::int64_t platform,
                        const std::string& name, const std::string& version, bool is_replacement) {
    // A re-check whose job failed is not queued again while it names that lease.
    db.run(R"(
        UPDATE rechecks SET lease = NULL
        WHERE checked_ms IS NULL AND EXISTS (
            SELECT 1 FROM leases l JOIN jobs j ON j.id = l.job
            WHERE l.id = rechecks.lease AND j.state = 'failed' AND j.platform = ?))",
           platform);
    return db.run(
        R"(
        INSERT INTO rechecks (series, earlier, later, wanted, noticed_ms, earlier_time_ns)
        SELECT s.id, json_object(?2, e.value), json_object(?2, ?3),
            k.id = (SELECT b.kernel FROM bundles b JOIN kernels o ON o.id = b.kernel
                    WHERE o.name = k.name ORDER BY b.recency DESC LIMIT 1), ?4, m.time_ns
        FROM series s JOIN kernels k ON k.id = s.kernel
        -- The best's latest measurement in a round, if that had another version.
        JOIN rounds r ON r.id = (SELECT max(id) FROM current_rounds WHERE series = s.id)
        JOIN measurements m ON m.id = (SELECT max(id) FROM measurements WHERE series = s.id
                                       AND settings = r.winner AND round IS NOT NULL)
        JOIN contexts c ON c.id = m.context
        JOIN json_each(c.description) e ON e.key = ?2 AND e.value <> ?3
        WHERE s.platform = ?1 AND (?5 OR NOT EXISTS (
            SELECT 1 FROM measurements o JOIN contexts oc ON oc.id = o.context
            JOIN json_each(oc.description) oe ON oe.key = ?2 AND oe.value = ?3
            WHERE o.series = s.id AND o.settings = r.winner AND o.round IS NOT NULL))
        -- An open re-check takes in the change.
        ON CONFLICT (series) WHERE checked_ms IS NULL DO UPDATE SET
        earlier = json_patch(excluded.earlier, earlier), later = json_patch(later, excluded.later)
        WHERE later <> json_patch(later, excluded.later))",
        platform, name, version, moment.now_ms, is_replacement);
}

/// The id of the open re-check that the batch's round is for, or 0. One that ran on a node with the
/// earlier software shows that the best still holds there, and is withdrawn: that node's own change
/// will start another.
std::int64_t recheck_served_by(store::Connection& db, const store::Series& series,
                               const Batch& batch) {
    const std::int64_t id =
        db.integer("SELECT id FROM rechecks WHERE series = ? AND checked_ms IS NULL AND lease = ?",
                   series.id, batch.lease);
    if (id == 0) {
        return 0;
    }
    // A sweep's final round may have done the work of the job that was queued for it.
    finish_recheck_jobs(db, series.id);
    const bool withdrawn = db.run(R"(
        DELETE FROM rechecks
        WHERE id = ?1 AND NOT EXISTS (
            SELECT 1 FROM json_each(rechecks.earlier) e LEFT JOIN json_each(?2) c ON c.key = e.key
            WHERE c.value IS NOT e.value))",
                                  id, encode(batch.context)) > 0;
    return withdrawn ? 0 : id;
}

/// A node comes to know these from its round, so no hello of its has told of them.
void note_libraries(store::Connection& db, const store::Series& series, const RunContext& context) {
    const auto node = context.find("node");
    for (const std::string& path : libraries_in(context)) {
        db.run(
            "INSERT OR IGNORE INTO platform_libraries SELECT platform, ? FROM series WHERE id = ?",
            path, series.id);
        if (node != context.end()) {
            const std::string name =
                path.starts_with(file_key) ? path : std::string(library_key) + path;
            db.run("INSERT OR IGNORE INTO node_software SELECT platform, ?, ?, ? FROM series "
                   "WHERE id = ?",
                   node->second, name, context.at(name), series.id);
        }
    }
}

} // namespace

void note_software(store::Connection& db, const Moment& moment, std::int64_t platform,
                   const std::string& node, const RunContext& software) {
    for (const auto& [name, version] : software) {
        const auto before = db.text(
            "SELECT version FROM node_software WHERE platform = ? AND node = ? AND name = ?",
            platform, node, name);
        if (before == version) {
            continue;
        }
        const bool is_new =
            before ||
            db.integer(
                "SELECT 1 FROM node_software WHERE platform = ? AND name = ? AND version = ?",
                platform, name, version) == 0;
        db.run("INSERT OR REPLACE INTO node_software VALUES (?, ?, ?, ?)", platform, node, name,
               version);
        if (const std::int64_t stale =
                is_new ? mark_stale(db, moment, platform, name, version, before.has_value()) : 0) {
            spdlog::info("{} now has {}: {}; bests that this makes stale: {}", node, name, version,
                         stale);
        }
    }
}

void mark_if_checked_less(store::Connection& db, const store::Series& series,
                          const RunContext& context) {
    if (!context.contains("crosstune") || context.contains(rules_key)) {
        return;
    }
    db.run(
        R"(
        INSERT INTO rechecks (series, earlier, later, wanted, noticed_ms)
        VALUES (?1, json_object(?2, '1'), json_object(?2, ?3), 1, ?4)
        ON CONFLICT (series) WHERE checked_ms IS NULL DO UPDATE
        SET earlier = json_patch(earlier, excluded.earlier),
            later = json_patch(later, excluded.later), lease = NULL)",
        series.id, rules_key, present_rules, now_ms());
}

std::vector<std::string> libraries_for(store::Connection& db, const std::string& agent) {
    return db.texts(
        "SELECT DISTINCT l.path FROM agent_platforms ap "
        "JOIN platform_libraries l ON l.platform = ap.platform WHERE ap.agent = ? LIMIT ?",
        agent, most_libraries);
}

void add_recheck(store::Connection& db, const Kernel& kernel, const store::Series& series,
                 Job& job) {
    if (job.kind == JobKind::profile ||
        db.run("UPDATE rechecks SET lease = ? WHERE series = ? AND checked_ms IS NULL", job.lease,
               series.id) == 0) {
        return;
    }
    job.is_stale = true;
    if (job.kind == JobKind::tune) {
        for (Known& point : job.known) {
            point.settled = false;
        }
        return;
    }
    const statistics::PlatformResults results = store::load_results(db, series);
    if (!results.best) {
        db.run("DELETE FROM rechecks WHERE series = ? AND checked_ms IS NULL", series.id);
        return;
    }
    // What was rejected may show that the default is no answer.
    job.known = store::load_known(db, series.id);
    std::vector<Settings> entrants = results.near_ties();
    entrants.push_back(*results.best);
    if (const auto usual = space::measured_default(kernel, series.problem, series.platform);
        usual && !results.failures.contains(*usual)) {
        entrants.push_back(*usual);
    }
    for (const Settings& settings : entrants) {
        if (!contains(job.candidates, settings)) {
            job.candidates.push_back(settings);
        }
    }
}

void finish_recheck(store::Connection& db, const Moment& moment, const store::Series& series,
                    const Batch& batch) {
    note_libraries(db, series, batch.context);
    const std::int64_t id = recheck_served_by(db, series, batch);
    if (id == 0) {
        return;
    }
    db.run("UPDATE rechecks SET checked_ms = ? WHERE id = ?", moment.now_ms, id);
    const auto best = std::ranges::find(
        batch.round, store::load_best(db, series.id).value_or(Settings{}), &Measurement::settings);
    if (best == batch.round.end() || best->status != Status::ok) {
        return;
    }
    db.run("UPDATE rechecks SET time_ns = ? WHERE id = ?", statistics::median(best->samples_ns),
           id);
    // A busy device would explain a longer time as well as the change does.
    if (disturbed_samples_of(*best) * 4 > std::ssize(best->samples_ns)) {
        return;
    }
    db.run("UPDATE rechecks SET slowdown = time_ns / earlier_time_ns "
           "WHERE id = ? AND ? > ? * earlier_time_ns",
           id, statistics::median_interval(best->samples_ns).low, clear_slowdown);
    if (const auto recheck = queries::latest_recheck(db, series.id); recheck && recheck->slowdown) {
        spdlog::warn("{} ({}) on {} takes {:.2f} times as long as before: {}", recheck->kernel,
                     to_text(recheck->problem), recheck->platform, *recheck->slowdown,
                     join(recheck->changes, "; "));
    }
}

} // namespace crosstune::scheduler
