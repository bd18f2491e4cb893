#include "server/scheduler/shares.hpp"

#include "schema/json/wire.hpp"

#include <algorithm>

namespace crosstune::scheduler {
namespace {

/// Those of this agent's server, with the job's platform, that are alive and have no job.
std::int64_t free_agents(store::Connection& db, const Moment& moment, std::int64_t job,
                         const std::string& agent) {
    return db.integer(
        R"(
        SELECT count(*) FROM jobs j JOIN series s ON s.id = j.series
        JOIN agent_platforms ap ON ap.platform = s.platform JOIN agents a ON a.id = ap.agent
        WHERE j.id = ?1 AND a.id <> ?2 AND a.holder = (SELECT holder FROM agents WHERE id = ?2)
          AND a.expires_ms > ?3
          AND NOT EXISTS (SELECT 1 FROM jobs WHERE state = 'leased' AND agent = a.id)
          AND EXISTS (SELECT 1 FROM agent_kernels WHERE agent = a.id AND kernel = s.kernel))",
        job, agent, moment.now_ms);
}

void add_progress(const Progress& share, SweepResult& result) {
    for (const auto& [status, count] : share.counts) {
        result.counts[status] += count;
    }
    if (share.fastest_ns) {
        result.fastest_ns =
            std::min(result.fastest_ns.value_or(*share.fastest_ns), *share.fastest_ns);
    }
}

} // namespace

void describe_sharing(store::Connection& db, const Moment& moment, std::int64_t id,
                      const std::string& agent, Job& job) {
    store::Rows row = db.query(R"(
        SELECT share, waves, spent_s,
            EXISTS (SELECT 1 FROM jobs WHERE parent = ?1 AND state = 'failed')
        FROM jobs WHERE id = ?1)",
                               id);
    row.next();
    if (!row.is_null(0)) {
        job.share = decode<Share>(row.text(0));
        return;
    }
    job.waves = row.integer(1);
    job.spent_s = row.real(2);
    // Once a share has failed the job goes on alone, and either mends that or fails with its cause.
    job.agents = row.integer(3) != 0 ? 1 : 1 + free_agents(db, moment, id, agent);
}

void add_progress_of_shares(store::Connection& db, const Moment& moment, std::int64_t parent,
                            SweepResult& result) {
    const bool awaits_shares = result.state == JobState::queued;
    std::int64_t measured = db.integer("SELECT measured FROM jobs WHERE id = ?", parent);
    store::Rows shares = db.query(
        "SELECT s.progress, s.measured, s.state = 'leased' AND s.expires_ms > ?, "
        "json_extract(s.share, '$.wave') + 1 = p.waves FROM jobs s JOIN jobs p ON p.id = s.parent "
        "WHERE s.parent = ?",
        moment.now_ms, parent);
    while (shares.next()) {
        const auto progress = decode<Progress>(shares.text(0));
        measured += shares.integer(1);
        result.compiled += progress.compiled;
        // The parent has counted the earlier waves itself.
        if (awaits_shares && shares.integer(3) != 0) {
            add_progress(progress, result);
        }
        if (shares.integer(2) != 0) {
            result.state = JobState::leased;
            result.phase = "searching";
        }
    }
    std::int64_t visited = 0;
    for (const auto& [status, count] : result.counts) {
        visited += count;
    }
    result.reused = std::max<std::int64_t>(visited - measured, 0);
}

} // namespace crosstune::scheduler
