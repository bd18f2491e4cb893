#include "server/scheduler/leases.hpp"

#include "schema/json/wire.hpp"
#include "server/scheduler/agents.hpp"
#include "server/scheduler/applications/regions.hpp"
#include "server/scheduler/cross_application.hpp"
#include "server/scheduler/jobs.hpp"
#include "server/scheduler/permissions/own_code.hpp"
#include "server/scheduler/rechecks.hpp"
#include "server/scheduler/shares.hpp"
#include "server/scheduler/sweeps/profiles.hpp"
#include "server/store/dependencies.hpp"
#include "system/hash.hpp"

#include <algorithm>

namespace crosstune::scheduler {
namespace {

/// The scheduling policy: the job that the agent ?1 gets next. ?2 has the identities of the
/// platforms that it has free, and ?3 is null or the only sweep that it works for.
constexpr const char* next_job_sql = R"(
    SELECT f.id, f.kind, f.series
    FROM agent_platforms ap JOIN platforms p ON p.id = ap.platform
    -- The first job in each platform's queue that the agent may take:
    JOIN jobs f ON f.id = (
        SELECT j.id FROM jobs j INDEXED BY jobs_in_turn
        WHERE j.state = 'queued' AND j.platform = p.id
          -- The agent runs this kernel.
          AND EXISTS (SELECT 1 FROM series s JOIN agent_kernels ak ON ak.kernel = s.kernel
                      WHERE s.id = j.series AND ak.agent = ?1)
          -- A dedicated agent works only for the sweeps that name its label,
          AND NOT EXISTS (SELECT 1 FROM dedicated_agents d WHERE d.id = ?1 AND d.label NOT IN (
              SELECT n.label FROM sweep_jobs sj JOIN node_kinds n USING (sweep)
              WHERE sj.job = j.id))
          -- and an embedded one only for its command's sweep.
          AND (?3 IS NULL OR EXISTS (SELECT 1 FROM sweep_jobs WHERE sweep = ?3 AND job = j.id))
          -- No other job of the series is out, unless both are shares of one search.
          AND NOT EXISTS (SELECT 1 FROM jobs WHERE state = 'leased' AND series = j.series
                          AND coalesce(parent, id) IS NOT j.parent)
          -- A job that was split waits for its shares.
          AND NOT EXISTS (SELECT 1 FROM jobs WHERE state = 'queued' AND series = j.series
                          AND parent = j.id)
        -- Cross-application last; otherwise the oldest first, a share being as old as its parent.
        ORDER BY j.kind = 'cross_apply', coalesce(j.parent, j.id), j.id LIMIT 1)
    WHERE ap.agent = ?1 AND instr(?2, p.identity) > 0
    -- The first of those, in the same order.
    ORDER BY f.kind = 'cross_apply', coalesce(f.parent, f.id), f.id LIMIT 1)";

struct Candidate {
    std::int64_t job;
    JobKind kind;
    std::int64_t series;
    /// Set if the agent was started for this sweep.
    std::optional<std::int64_t> own_sweep;
};

std::optional<Candidate> next_candidate(store::Connection& db, const std::string& agent,
                                        const LeaseRequest& request) {
    store::Rows row = db.query(next_job_sql, agent, join(request.platforms), request.sweep);
    if (!row.next()) {
        return std::nullopt;
    }
    return Candidate{row.integer(0), parse_enum<JobKind>(row.text(1)), row.integer(2),
                     sweep_served(db, agent, request, row.integer(0))};
}

Rival rival_on(store::Connection& db, const std::string& reference, const store::Series& series) {
    const store::StoredKernel stored = store::find_kernel(db, reference);
    for (const store::Series& other : store::series_of(db, stored.id, series.problem)) {
        const auto best = other.platform.name == series.platform.name
                              ? store::load_best(db, other.id)
                              : std::nullopt;
        if (best) {
            return {stored.bundle_hash, *best};
        }
    }
    throw Error(reference + " has no best here to compare with");
}

/// Fills in what the job is to do, and returns its kernel.
store::StoredKernel describe_work(store::Connection& db, const Candidate& candidate,
                                  const store::Series& series, Job& job) {
    store::complete_bundles(db, series.kernel);
    job.dependencies = store::load_dependencies(db, series.id);
    if (candidate.kind == JobKind::profile) {
        job.known = store::load_known(db, series.id);
        return describe_profiling(db, candidate.job, job);
    }
    if (candidate.kind == JobKind::cross_apply) {
        store::StoredKernel stored = candidate.own_sweep
                                         ? kernel_of_sweep(db, *candidate.own_sweep)
                                         : store::latest_of_version(db, series.kernel);
        const auto requested = db.text("SELECT requested FROM jobs WHERE id = ?", candidate.job);
        job.candidates = cross_round(db, stored, series, decode<std::vector<Settings>>(*requested));
        return stored;
    }
    store::Rows sweep =
        db.query("SELECT s.bundle, s.search FROM sweep_jobs sj JOIN sweeps s ON s.id = sj.sweep "
                 "WHERE sj.job = ?",
                 candidate.job);
    sweep.next();
    job.search = decode<SearchOptions>(sweep.text(1));
    job.known = store::load_known(db, series.id);
    job.judged_by = store::load_judged_by(db, series.id);
    if (!job.search.against.empty()) {
        job.rival = rival_on(db, job.search.against, series);
    }

    return store::kernel_of_bundle(db, sweep.integer(0));
}

/// A job that cannot be described fails. Left in the queue, it would block all behind it.
std::optional<store::StoredKernel> describe_or_fail(store::Connection& db,
                                                    const Candidate& candidate,
                                                    const store::Series& series, Job& job) {
    try {
        return describe_work(db, candidate, series, job);
    } catch (const Unavailable&) {
        throw;
    } catch (const Error& error) {
        fail_job(db, candidate.job, error.what());
        return std::nullopt;
    }
}

/// If the round has others' values, the sweep gets a job of its own for the rest of it.
void keep_to_own_values(store::Connection& db, const Kernel& kernel, const store::Series& series,
                        Candidate& candidate, Job& job) {
    if (job.kind != JobKind::cross_apply || !candidate.own_sweep || job.candidates.empty()) {
        return;
    }
    const std::vector<Settings> own =
        own_entrants(own_kernels(db, *candidate.own_sweep), job.candidates, job.best);
    if (own == job.candidates) {
        return;
    }
    leave_to_others(db, *candidate.own_sweep, candidate.job);
    candidate.job = queue_job(db, JobKind::cross_apply, series.id, candidate.own_sweep);
    job.candidates =
        job.is_stale || has_unpaired(db, kernel, series, own) ? own : std::vector<Settings>{};
}

} // namespace

std::optional<Job> lease_job(store::Connection& db, const Moment& moment, const std::string& agent,
                             const LeaseRequest& request) {
    require_agent(db, agent);
    touch_agent(db, moment, agent);
    expire_leases(db, moment);
    while (auto candidate = next_candidate(db, agent, request)) {
        const store::Series series = store::load_series(db, candidate->series);
        Job job;
        job.lease = random_hex(24);
        job.kind = candidate->kind;
        job.problem = series.problem;
        job.platform = identity_of(series.platform);
        job.best = store::load_best(db, series.id);
        const auto stored = describe_or_fail(db, *candidate, series, job);
        if (!stored) {
            continue;
        }
        add_recheck(db, stored->kernel, series, job);
        keep_to_own_values(db, stored->kernel, series, *candidate, job);
        if (job.kind == JobKind::cross_apply && job.candidates.empty()) {
            finish_job(db, candidate->job);
            continue;
        }
        if (job.kind == JobKind::tune) {
            describe_sharing(db, moment, candidate->job, agent, job);
        }
        if (is_application(stored->kernel)) {
            describe_regions(db, stored->kernel.name, series, job);
        }
        job.kernel = stored->kernel.name;
        job.bundle = stored->bundle_hash;
        grant_lease(db, moment, candidate->job, stored->bundle, job.lease, agent);
        return job;
    }
    return std::nullopt;
}

HeartbeatReply check_leases(store::Connection& db, const std::string& agent,
                            const Heartbeat& heartbeat) {
    require_agent(db, agent);
    const std::vector<std::string> held = db.texts(
        "SELECT lease FROM jobs INDEXED BY jobs_by_agent WHERE state = 'leased' AND agent = ?",
        agent);
    HeartbeatReply reply{heartbeat.leases};
    std::erase_if(reply.revoked,
                  [&held](const std::string& lease) { return contains(held, lease); });
    return reply;
}

void renew_leases(store::Connection& db, const Moment& moment, const std::string& agent,
                  const Heartbeat& heartbeat) {
    touch_agent(db, moment, agent);
    for (const std::string& lease : heartbeat.leases) {
        renew_lease(db, moment, lease, agent);
    }
}

} // namespace crosstune::scheduler
