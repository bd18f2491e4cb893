#include "server/scheduler/batches.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/portability/records.hpp"
#include "server/queries/results/best.hpp"
#include "server/scheduler/applications/regions.hpp"
#include "server/scheduler/cross_application.hpp"
#include "server/scheduler/jobs.hpp"
#include "server/scheduler/rechecks.hpp"
#include "server/scheduler/sweeps/profiles.hpp"
#include "server/scheduler/withdrawn_rows.hpp"
#include "server/store/dependencies.hpp"
#include "tuner/space/space.hpp"

#include <algorithm>

namespace crosstune::scheduler {
namespace {

struct Lease {
    std::int64_t job;
    std::int64_t bundle;
    std::int64_t series;
    JobKind kind;
    bool current;
    bool is_share;
};

Lease find_lease(store::Connection& db, const std::string& id) {
    store::Rows row =
        db.query("SELECT l.job, l.bundle, j.series, j.kind, j.state = 'leased' AND j.lease = l.id, "
                 "j.parent IS NOT NULL "
                 "FROM leases l JOIN jobs j ON j.id = l.job WHERE l.id = ?",
                 id);
    if (!row.next()) {
        throw NotFound("this database never granted the lease " + id);
    }
    return {row.integer(0),      row.integer(1),
            row.integer(2),      parse_enum<JobKind>(row.text(3)),
            row.integer(4) != 0, row.integer(5) != 0};
}

} // namespace

void store_round(store::Connection& db, const store::StoredKernel& stored,
                 const store::Series& series, JobKind kind, const statistics::Round& round,
                 const RunContext& context, const std::optional<Settings>& incumbent) {
    std::ranges::for_each(round, store::check_measurement);
    const Kernel& kernel = kernel_on(stored.kernel, series.platform.backend);
    store::note_dependencies(db, series.id, round, true, context);
    std::optional<Settings> best = store::load_best(db, series.id);
    const auto eligible = [&](const Settings& settings) {
        return statistics::may_win(kernel, series.problem, kind, best, settings);
    };
    // A round that comes late from a spool cannot unseat a sound best that it never met.
    if (incumbent || !best || !eligible(*best) || store::has_failed(db, series.id, *best) ||
        std::ranges::count(round, *best, &Measurement::settings) > 0) {
        best = statistics::pick_winner(round, incumbent ? incumbent : best, eligible,
                                       {kernel, series.problem},
                                       queries::measured_default(stored, series));
    }
    store::add_round(db, series.id, kind, round, best, context);
    mark_if_checked_less(db, series, context);
}

void store_confirmation(store::Connection& db, const store::StoredKernel& stored,
                        const store::Series& series, const statistics::Round& round,
                        const RunContext& context) {
    const bool decides =
        std::ranges::count(round, store::load_best(db, series.id), &Measurement::settings) > 0;
    // It is no final round, which has all the finalists.
    store_round(db, stored, series, JobKind::cross_apply, round, context,
                decides ? queries::measured_default(stored, series) : std::nullopt);
}

void store_batch(store::Connection& db, const Moment& moment, const Batch& batch) {
    if (batch.end == JobState::leased || batch.end == JobState::cancelled) {
        throw InputError("end: a job ends as done, failed or queued");
    }
    const Lease lease = find_lease(db, batch.lease);
    if (db.run("INSERT OR IGNORE INTO batches VALUES (?, ?)", batch.lease, batch.number) == 0) {
        return;
    }
    const store::Series series = store::load_series(db, lease.series);
    // A job that is out has the latest word, whatever its node's clock says.
    if (const bool is_round = batch.measurements.empty(); lease.current) {
        store::note_dependencies(db, series.id, is_round ? batch.round : batch.measurements,
                                 is_round, batch.context, moment.now_ms);
    }
    store::add_measurements(db, series.id, batch.measurements, batch.context);
    if (lease.kind == JobKind::profile) {
        note_profiled(db, lease.job, series.id, batch.measurements);
    }
    Progress progress = batch.progress;
    RunContext context = batch.context;
    if (progress.application && (!batch.regions.empty() || !batch.round.empty())) {
        store_regions(db, store::kernel_of_bundle(db, lease.bundle).kernel.name, series, lease.kind,
                      batch, *progress.application);
        context[report_key] = encode(*progress.application);
    }
    if (!batch.round.empty()) {
        const store::StoredKernel stored = store::kernel_of_bundle(db, lease.bundle);
        store_round(db, stored, series, lease.kind, batch.round, context, batch.incumbent);
        if (!batch.confirmation.empty()) {
            store_confirmation(db, stored, series, batch.confirmation, context);
        }
        finish_recheck(db, moment, series, batch);
        queries::note_record(db, series, moment.now_ms);
    }
    if (const auto node = batch.context.find("node"); node != batch.context.end()) {
        withdraw_late_results(db, series.id, node->second, moment.now_ms);
    }
    if (batch.end) {
        store::count_visited(db, series.id);
        // A sweep that holds a parameter sees only a part of the space.
        db.run(R"(
            UPDATE series SET space = ?1 WHERE id = ?2 AND ?1 > 0 AND (space = 0 OR (
                SELECT json_extract(s.search, '$.only')
                FROM sweep_jobs sj JOIN sweeps s ON s.id = sj.sweep WHERE sj.job = ?3) = '{}'))",
               static_cast<std::int64_t>(std::min(batch.progress.space.value, 0x1p62)), series.id,
               lease.job);
    }
    if (lease.current) {
        record_progress(db, lease.job, progress, std::ssize(batch.measurements),
                        lease.is_share ? 0.0 : batch.spent_s);
        if (batch.end) {
            end_lease(db, lease.job, *batch.end, batch.error);
        }
        if (batch.end == JobState::queued && lease.kind == JobKind::tune && !lease.is_share) {
            split_job(db, lease.job, batch.shares);
        }
    }
    // A sweep that measured nothing new may still owe rounds that an interrupted one left.
    if (!batch.round.empty() ||
        (lease.kind == JobKind::tune && !lease.is_share && batch.end == JobState::done)) {
        queue_cross_application(db, series, lease.job);
    }
}

} // namespace crosstune::scheduler
