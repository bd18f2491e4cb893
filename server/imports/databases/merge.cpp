#include "server/imports/databases/merge.hpp"

#include "schema/json/wire.hpp"
#include "schema/metric_names.hpp"
#include "server/imports/databases/runs.hpp"
#include "server/imports/merge_imported.hpp"
#include "server/queries/portability/records.hpp"
#include "server/queries/results/best.hpp"
#include "server/queries/settings_files/outline.hpp"
#include "server/scheduler/batches.hpp"
#include "server/scheduler/cross_application.hpp"
#include "server/scheduler/jobs.hpp"
#include "server/scheduler/permissions/ownership.hpp"
#include "server/scheduler/sweeps/node_kinds.hpp"
#include "server/scheduler/withdrawn_rows.hpp"
#include "server/store/database/database.hpp"
#include "tuner/space/space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace crosstune::imports {
namespace {

package::Package package_in(store::Connection& foreign, const std::string& hash) {
    // Many paths can share one content, so a small database can hold a vast bundle.
    if (foreign.integer(R"(
        SELECT total(length(c.bytes)) > ?
        FROM bundles b JOIN bundle_files f ON f.bundle = b.id JOIN contents c USING (sha256)
        WHERE b.hash = ?)",
                        std::int64_t{max_bundle_bytes}, hash) != 0) {
        throw InputError(fmt::format("bundle {} is too large", hash));
    }
    Bundle bundle = store::load_bundle(foreign, hash);
    if (hash_of(bundle) != hash) {
        throw InputError(fmt::format("bundle {} is damaged", hash));
    }
    return package::open_package(std::move(bundle));
}

/// A merge submits nothing, so a name that is known here goes on meaning what it did.
store::StoredKernel adopt_kernel(store::Connection& db, const package::Package& package,
                                 const std::string& version) {
    const std::int64_t bundle =
        db.integer("SELECT b.id FROM bundles b JOIN kernels k ON k.id = b.kernel WHERE b.hash = ? "
                   "AND k.version = ?",
                   hash_of(package.bundle), version);
    if (bundle != 0) {
        return store::kernel_of_bundle(db, bundle);
    }
    store::StoredKernel stored = store::store_kernel(db, package);
    db.run(R"(
        UPDATE bundles SET recency = (SELECT min(recency) - 1 FROM bundles)
        WHERE id = ?1 AND EXISTS (
            SELECT 1 FROM bundles b JOIN kernels k ON k.id = b.kernel
            WHERE k.name = ?2 AND b.id <> ?1))",
           stored.bundle, package.kernel.name);
    return stored;
}

class Merge {
public:
    Merge(store::Connection& db, const scheduler::Moment& moment, store::Connection& foreign,
          const store::Bearer& who)
        : db_(db), moment_(moment), foreign_(foreign), who_(who),
          identity_(store::database_identity(db)) {}

    void add_kernels() {
        store::Rows rows = foreign_.query(
            R"(
            SELECT k.id, k.name, k.version, b.hash, max(b.recency)
            FROM kernels k LEFT JOIN bundles b ON b.kernel = k.id
            WHERE EXISTS (
                SELECT 1 FROM series s JOIN measurements m ON m.series = s.id WHERE s.kernel = k.id)
            GROUP BY k.id ORDER BY 5 DESC)");
        while (rows.next()) {
            if (rows.is_null(3)) {
                continue; // It is for `merge_imported`.
            }
            const package::Package package = package_in(foreign_, rows.text(3));
            scheduler::check_kernel(who_, package.kernel.name);
            if (package::version_of(package) != rows.text(2)) {
                report.warnings.push_back(
                    fmt::format("{}@{} is left out: this release gives its files another version",
                                rows.text(1), rows.text(2).substr(0, 8)));
                continue;
            }
            const store::StoredKernel stored = adopt_kernel(db_, package, rows.text(2));
            store::Rows series = foreign_.query(
                R"(
                SELECT id, space FROM series s
                WHERE kernel = ? AND EXISTS (SELECT 1 FROM measurements WHERE series = s.id)
                ORDER BY id)",
                rows.integer(0));
            while (series.next()) {
                add_series(stored, store::load_series(foreign_, series.integer(0)),
                           series.integer(1));
            }
        }
    }

    void end_carried_jobs() {
        store::Rows rows = foreign_.query(
            R"(
            SELECT c.sweep, c.origin_sweep, b.hash, k.version
            FROM carried_sweeps c JOIN sweeps s ON s.id = c.sweep JOIN bundles b ON b.id = s.bundle
            JOIN kernels k ON k.id = b.kernel
            WHERE c.origin = ? ORDER BY c.sweep DESC)",
            identity_);
        while (rows.next()) {
            // After a restore, the number may be another sweep's.
            if (db_.integer(R"(
                SELECT 1
                FROM sweeps s JOIN bundles b ON b.id = s.bundle JOIN kernels k ON k.id = b.kernel
                WHERE s.id = ? AND b.hash = ? AND k.version = ? AND (? OR s.submitted_by = ?))",
                            rows.integer(1), rows.text(2), rows.text(3), who_.is_admin,
                            who_.name) != 0) {
                admit_nodes(rows.integer(0), rows.integer(1));
                end_tuning(rows.integer(0), rows.integer(1));
            }
        }
    }

    /// Only once all is stored is it known which pairs have not met.
    void follow_rounds() {
        for (const auto& [series, their_best] : with_new_rounds_) {
            queries::note_record(db_, series, moment_.now_ms);
            scheduler::queue_cross_application(db_, series, 0);
            const store::StoredKernel stored = store::latest_of_version(db_, series.kernel);
            for (const auto& [job, requested] : queued_cross_applications(series)) {
                scheduler::queue_cross_application(db_, series, job);
                if (scheduler::cross_round(db_, stored, series, requested).empty()) {
                    scheduler::finish_job(db_, job);
                }
            }
            // Their best cannot unseat one that it never met, so the two are to meet.
            if (their_best && their_best != store::load_best(db_, series.id) &&
                space::in_space(kernel_on(stored.kernel, series.platform.backend), series.problem,
                                *their_best) &&
                !store::load_results(db_, series).pairing(*their_best)) {
                scheduler::queue_job(db_, JobKind::cross_apply, series.id, std::nullopt,
                                     std::vector{*their_best});
            }
        }
        // One of the jobs that were ended may also have been for a stale best.
        if (!with_new_rounds_.empty()) {
            scheduler::queue_rechecks(db_);
        }
    }

    /// Of a series' cross-applications there, only the last to end counts.
    void fail_cross_applications() {
        store::Rows failed = foreign_.query(
            R"(
            SELECT j.id, j.series, j.requested, j.error, k.name, k.version
            FROM jobs j JOIN series s ON s.id = j.series JOIN kernels k ON k.id = s.kernel
            WHERE j.state = 'failed' AND j.id IN (
                SELECT max(e.id) FROM carried_sweeps c JOIN sweep_jobs sj ON sj.sweep = c.sweep
                JOIN jobs e ON e.id = sj.job
                WHERE c.origin = ? AND e.kind = 'cross_apply' AND e.state IN ('done', 'failed')
                GROUP BY e.series, e.requested))",
            identity_);
        while (failed.next()) {
            scheduler::check_kernel(who_, failed.text(4));
            const store::Series series = store::load_series(foreign_, failed.integer(1));
            const std::string their_job =
                fmt::format("{}/{}", store::database_identity(foreign_), failed.integer(0));
            const std::vector<std::int64_t> jobs =
                db_.integers(R"(
                SELECT id FROM jobs WHERE kind = 'cross_apply'
                  AND (state = 'queued' OR state = 'leased' AND expires_ms <= ?) AND requested = ?
                  AND series IN (
                      SELECT s.id FROM series s JOIN kernels k ON k.id = s.kernel
                      JOIN platforms p ON p.id = s.platform
                      WHERE k.name = ? AND k.version = ? AND s.problem = ? AND p.identity = ?)
                  -- Merging the same failure again does not fail a later job.
                  AND NOT EXISTS (SELECT 1 FROM jobs o WHERE o.state = 'failed'
                                  AND o.series = jobs.series AND o.lease = ?)
                  -- Only an admin fails a job that only others' sweeps wait for.
                  AND (? OR (SELECT coalesce(max(w.submitted_by = ?), 1) FROM sweep_jobs sj
                             JOIN sweeps w ON w.id = sj.sweep WHERE sj.job = jobs.id)))",
                             moment_.now_ms, failed.text(2), failed.text(4), failed.text(5),
                             to_text(series.problem), identity_of(series.platform), their_job,
                             who_.is_admin, who_.name);
            for (const std::int64_t job : jobs) {
                scheduler::fail_carried_job(db_, job, their_job, failed.text(3));
            }
        }
    }

    ImportedFile report;

private:
    void add_series(const store::StoredKernel& stored, const store::Series& theirs,
                    std::int64_t space) {
        const store::Series series = adopt_series(db_, stored, theirs.problem, theirs.platform);
        std::int64_t added = 0;
        bool new_rounds = false;
        std::set<std::string> nodes;
        for_each_run(foreign_, theirs.id, identity_, [&](CarriedRun run) {
            const std::int64_t offered = std::ssize(run.measurements);
            drop_stored(db_, series.id, run);
            added += std::ssize(run.measurements);
            if (run.context.contains("node")) {
                nodes.insert(run.context["node"]);
            }
            report.known += offered - std::ssize(run.measurements);
            if (run.round && !run.measurements.empty()) {
                if (run.round == JobKind::cross_apply &&
                    run.measurements.front().metrics.contains(processes_metric)) {
                    scheduler::store_confirmation(db_, stored, series, run.measurements,
                                                  run.context);
                } else {
                    scheduler::store_round(db_, stored, series, *run.round, run.measurements,
                                           run.context);
                }
                new_rounds = true;
            } else {
                store::add_measurements(db_, series.id, run.measurements, run.context);
            }
        });
        if (added == 0) {
            return;
        }
        for (const std::string& node : nodes) {
            scheduler::withdraw_late_results(db_, series.id, node, moment_.now_ms);
        }
        add_ranges(stored, theirs);
        store::count_visited(db_, series.id);
        db_.run("UPDATE series SET space = max(space, ?) WHERE id = ?", space, series.id);
        report.imported += added;
        report.series.push_back({stored.kernel.name, series.problem, series.platform.name, added});
        if (new_rounds) {
            with_new_rounds_.emplace_back(series, store::load_best(foreign_, theirs.id));
        }
    }

    /// A range is stored with the sweep that asked for it, so each new one gets a sweep with no
    /// job.
    void add_ranges(const store::StoredKernel& stored, const store::Series& theirs) {
        const std::vector<SizeRange> known = queries::swept_ranges(db_, stored.id);
        for (const SizeRange& range : queries::swept_ranges(foreign_, theirs.kernel)) {
            if (std::ranges::none_of(
                    known, [&](const SizeRange& one) { return encode(one) == encode(range); })) {
                scheduler::add_sweep(db_, moment_, stored.bundle, {.range = range}, {});
                db_.run("INSERT INTO changed_kernels VALUES (?)", stored.id);
            }
        }
    }

    /// The node that worked on a sweep's jobs is the one that the sweep waited for.
    void admit_nodes(std::int64_t theirs, std::int64_t sweep) {
        std::map<std::string, std::vector<Platform>> offered;
        store::Rows rows = foreign_.query(R"(
            SELECT n.label, p.description FROM node_kinds n
            JOIN platforms p ON p.name IN (SELECT value FROM json_each(n.platforms))
            WHERE n.sweep = ? AND json_valid(n.platforms) ORDER BY p.name)",
                                          theirs);
        while (rows.next()) {
            offered[rows.text(0)].push_back(adopt_platform(db_, decode<Platform>(rows.text(1))));
        }
        for (const auto& [label, platforms] : offered) {
            scheduler::admit_node_kind(db_, sweep, label, platforms);
        }
    }

    /// A job that an agent holds by now is left to that agent.
    void end_tuning(std::int64_t theirs, std::int64_t sweep) {
        store::Rows ended = foreign_.query(
            R"(
            SELECT j.series, j.state, j.progress, j.error
            FROM sweep_jobs sj JOIN jobs j ON j.id = sj.job
            WHERE sj.sweep = ? AND j.kind = 'tune' AND j.parent IS NULL
              AND j.state IN ('done', 'failed'))",
            theirs);
        while (ended.next()) {
            const store::Series series = store::load_series(foreign_, ended.integer(0));
            store::Rows own = db_.query(
                R"(
                SELECT j.id, j.series FROM sweep_jobs sj JOIN jobs j ON j.id = sj.job
                JOIN series s ON s.id = j.series JOIN platforms p ON p.id = s.platform
                WHERE sj.sweep = ? AND s.problem = ? AND p.identity = ? AND j.kind = 'tune'
                  AND j.parent IS NULL
                  AND (j.state = 'queued' OR j.state = 'leased' AND j.expires_ms <= ?))",
                sweep, to_text(series.problem), identity_of(series.platform), moment_.now_ms);
            if (!own.next()) {
                continue;
            }
            const std::int64_t job = own.integer(0);
            const store::Series here = store::load_series(db_, own.integer(1));
            scheduler::end_carried_job(db_, job, parse_enum<JobState>(ended.text(1)),
                                       decode<Progress>(ended.text(2)), ended.optional_text(3));
            scheduler::queue_cross_application(db_, here, job);
        }
    }

    std::map<std::int64_t, std::vector<Settings>>
    queued_cross_applications(const store::Series& series) {
        std::map<std::int64_t, std::vector<Settings>> jobs;
        store::Rows rows =
            db_.query("SELECT id, requested FROM jobs "
                      "WHERE state = 'queued' AND series = ? AND kind = 'cross_apply'",
                      series.id);
        while (rows.next()) {
            jobs[rows.integer(0)] = decode<std::vector<Settings>>(rows.text(1));
        }
        return jobs;
    }

    store::Connection& db_;
    const scheduler::Moment& moment_;
    store::Connection& foreign_;
    const store::Bearer& who_;
    std::string identity_;
    /// Each with the best that the other database has.
    std::vector<std::pair<store::Series, std::optional<Settings>>> with_new_rounds_;
};

} // namespace

ImportedFile merge_database(store::Connection& db, const scheduler::Moment& moment,
                            store::Connection& foreign, const std::string& name,
                            const store::Bearer& who) {
    Merge merge(db, moment, foreign, who);
    merge.report.file = name;
    merge.report.format = "crosstune";
    const std::int64_t last_before = last_measurement_id(db);
    try {
        merge.add_kernels();
        merge.end_carried_jobs();
        merge.follow_rounds();
        merge.fail_cross_applications();
        IdRanges ids = merge_imported(db, foreign, merge.report, moment.now_ms);
        ids.add(last_before + 1, last_measurement_id(db));
        log_import(db, merge.report, ids, who.name, moment.now_ms);
    } catch (const InputError& error) {
        const std::string message = error.what();
        throw InputError(message.starts_with(name + ": ") ? message : name + ": " + message);
    } catch (const NotFound& error) {
        throw InputError(name + ": " + error.what());
    }
    return std::move(merge.report);
}

} // namespace crosstune::imports
