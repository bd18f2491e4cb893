#include "server/scheduler/jobs.hpp"

#include "schema/json/wire.hpp"

namespace crosstune::scheduler {

std::int64_t queue_job(store::Connection& db, JobKind kind, std::int64_t series,
                       std::optional<std::int64_t> sweep, const std::vector<Settings>& requested) {
    const std::int64_t job =
        db.integer("INSERT INTO jobs (kind, series, requested) VALUES (?, ?, ?) RETURNING id",
                   to_text(kind), series, encode(requested));
    if (sweep) {
        db.run("INSERT INTO sweep_jobs VALUES (?, ?)", *sweep, job);
    }
    return job;
}

void queue_rechecks(store::Connection& db) {
    db.run(R"(
        INSERT INTO jobs (kind, series) SELECT 'cross_apply', series FROM rechecks
        WHERE checked_ms IS NULL AND wanted
          -- No round is queued for it, or under way.
          AND NOT EXISTS (
              SELECT 1 FROM jobs WHERE state IN ('queued', 'leased') AND series = rechecks.series
              AND kind = 'cross_apply' AND (state = 'queued' OR lease = rechecks.lease))
          -- One that failed is not tried again until the software changes.
          AND NOT EXISTS (SELECT 1 FROM leases l JOIN jobs j ON j.id = l.job
                          WHERE l.id = rechecks.lease AND j.state = 'failed'))");
}

void split_job(store::Connection& db, std::int64_t parent, const std::vector<Share>& shares) {
    if (shares.empty()) {
        return;
    }
    for (const Share& share : shares) {
        if (share.index < 0 || share.index >= share.of) {
            throw InputError("shares: an index runs from 0 to one below \"of\"");
        }
        const std::int64_t job =
            db.integer("INSERT INTO jobs (kind, series, parent, share) "
                       "SELECT kind, series, id, ? FROM jobs WHERE id = ? RETURNING id",
                       encode(share), parent);
        db.run("INSERT INTO sweep_jobs SELECT sweep, ? FROM sweep_jobs WHERE job = ?", job, parent);
    }
    db.run("UPDATE jobs SET waves = waves + 1, spent_s = spent_s + ? WHERE id = ?",
           shares.front().budget.seconds.value_or(0), parent);
}

void resume_job(store::Connection& db, std::int64_t job, bool was_finished, double spent_s) {
    db.run("UPDATE jobs SET kind = ?, spent_s = ? WHERE id = ?",
           to_text(was_finished ? JobKind::cross_apply : JobKind::tune),
           was_finished ? 0.0 : spent_s, job);
}

void grant_lease(store::Connection& db, const Moment& moment, std::int64_t job, std::int64_t bundle,
                 const std::string& lease, const std::string& agent) {
    db.run("INSERT INTO leases (id, job, bundle) VALUES (?, ?, ?)", lease, job, bundle);
    db.run("UPDATE jobs SET state = 'leased', lease = ?, agent = ?, expires_ms = ? WHERE id = ?",
           lease, agent, moment.now_ms + moment.lease_ms, job);
}

void renew_lease(store::Connection& db, const Moment& moment, const std::string& lease,
                 const std::string& agent) {
    db.run("UPDATE jobs INDEXED BY jobs_by_agent SET expires_ms = max(expires_ms, ?) "
           "WHERE state = 'leased' AND lease = ? AND agent = ?",
           moment.now_ms + moment.lease_ms, lease, agent);
}

void extend_all_leases(store::Connection& db, const Moment& moment) {
    db.run("UPDATE jobs SET expires_ms = ? WHERE state = 'leased'",
           moment.now_ms + moment.lease_ms);
}

void record_progress(store::Connection& db, std::int64_t job, const Progress& progress,
                     std::int64_t measured, double spent_s) {
    // Setting the state too, even to what it is, would rewrite several indexes.
    db.run("UPDATE jobs SET progress = ?1, leases_lost = iif(?2 > 0, 0, leases_lost), "
           "measured = measured + ?2, spent_s = max(spent_s, ?3) WHERE id = ?4",
           encode(progress), measured, spent_s, job);
}

void end_lease(store::Connection& db, std::int64_t job, JobState state,
               const std::optional<std::string>& error) {
    db.run("UPDATE jobs SET state = ?, error = ? WHERE id = ?", to_text(state), error, job);
}

void hand_back_jobs(store::Connection& db, const std::string& agent) {
    db.run("UPDATE jobs SET state = 'queued', lease = NULL WHERE state = 'leased' AND agent = ?",
           agent);
}

void expire_leases(store::Connection& db, const Moment& moment) {
    // A job that loses this many agents in a row, with nothing measured, is taken to be the cause.
    constexpr std::int64_t max_leases_lost = 20;
    db.run(R"(
        UPDATE jobs INDEXED BY jobs_by_expiry SET lease = NULL, leases_lost = leases_lost + 1,
            state = iif(leases_lost + 1 < ?1, 'queued', 'failed'),
            error = iif(leases_lost + 1 < ?1, NULL,
                        ?1 || ' agents in a row fell silent while running this job')
        WHERE state = 'leased' AND expires_ms <= ?2)",
           max_leases_lost, moment.now_ms);
}

void finish_job(store::Connection& db, std::int64_t job) {
    db.run("UPDATE jobs SET state = 'done' WHERE id = ?", job);
}

void finish_recheck_jobs(store::Connection& db, std::int64_t series) {
    db.run("UPDATE jobs SET state = 'done' WHERE state = 'queued' AND series = ? "
           "AND kind = 'cross_apply' AND NOT EXISTS (SELECT 1 FROM sweep_jobs WHERE job = jobs.id)",
           series);
}

void fail_job(store::Connection& db, std::int64_t job, const std::string& error) {
    db.run("UPDATE jobs SET state = 'failed', error = ? WHERE id = ?", error, job);
}

void cancel_jobs(store::Connection& db, std::int64_t sweep) {
    db.run(R"(
        UPDATE jobs SET state = 'cancelled'
        WHERE state IN ('queued', 'leased') AND id IN (SELECT job FROM sweep_jobs WHERE sweep = ?)
          AND NOT EXISTS (SELECT 1 FROM sweep_jobs sj JOIN sweeps s ON s.id = sj.sweep
                          WHERE sj.job = jobs.id AND NOT s.cancelled))",
           sweep);
}

void end_carried_job(store::Connection& db, std::int64_t job, JobState state,
                     const Progress& progress, const std::optional<std::string>& error) {
    db.run("UPDATE jobs SET state = ?, progress = ?, error = ?, waves = 0 WHERE id = ?",
           to_text(state), encode(progress), error, job);
    db.run("UPDATE jobs SET state = 'cancelled' WHERE parent = ? AND state = 'queued'", job);
}

void fail_carried_job(store::Connection& db, std::int64_t job, const std::string& their_job,
                      const std::string& error) {
    db.run("UPDATE jobs SET state = 'failed', lease = ?, error = ? WHERE id = ?", their_job, error,
           job);
}

} // namespace crosstune::scheduler
