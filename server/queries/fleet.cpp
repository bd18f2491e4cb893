#include "server/queries/fleet.hpp"

#include "schema/json/wire.hpp"
#include "system/dates.hpp"
#include "system/hash.hpp"

namespace crosstune::queries {
namespace {

void add_rows(store::Rows rows, FieldHash& hash) {
    while (rows.next()) {
        hash.add(rows.text(0));
    }
}

} // namespace

AgentsReport live_agents(store::Connection& db, std::int64_t now_ms) {
    AgentsReport report;
    store::Rows rows =
        db.query("SELECT id, node, seen_ms, label, kernels FROM agents WHERE expires_ms > ? "
                 "ORDER BY node, id",
                 now_ms);
    while (rows.next()) {
        LiveAgent& agent = report.agents.emplace_back();
        agent.node = rows.text(1);
        agent.seen_at = timestamp_text(rows.integer(2));
        agent.label = rows.text(3);
        agent.kernels = decode<std::vector<std::string>>(rows.text(4));
        agent.jobs = db.integers(
            "SELECT id FROM jobs WHERE state = 'leased' AND agent = ? AND expires_ms > ? "
            "ORDER BY id",
            rows.text(0), now_ms);
        agent.platforms =
            db.texts("SELECT p.name FROM agent_platforms ap JOIN platforms p ON p.id = ap.platform "
                     "WHERE ap.agent = ? ORDER BY p.name",
                     rows.text(0));
    }
    return report;
}

QueueReport open_jobs(store::Connection& db, std::int64_t now_ms) {
    QueueReport report{
        .total = db.integer("SELECT count(*) FROM jobs WHERE state IN ('queued', 'leased')")};
    store::Rows rows = db.query(
        R"(
        SELECT j.id, j.kind, j.state = 'leased' AND j.expires_ms > ?1 AS held, k.name, k.version,
            s.problem, p.name, (SELECT node FROM agents WHERE id = j.agent), EXISTS (
                SELECT 1 FROM agent_platforms ap JOIN agents a ON a.id = ap.agent
                JOIN agent_kernels ak ON ak.agent = a.id AND ak.kernel = k.id
                WHERE ap.platform = p.id AND a.expires_ms > ?1)
        FROM jobs j JOIN series s ON s.id = j.series JOIN kernels k ON k.id = s.kernel
        JOIN platforms p ON p.id = s.platform
        WHERE j.state IN ('queued', 'leased') ORDER BY held DESC, j.id LIMIT 500)",
        now_ms);
    while (rows.next()) {
        const bool held = rows.integer(2) != 0;
        report.jobs.push_back(
            {.id = rows.integer(0),
             .kind = parse_enum<JobKind>(rows.text(1)),
             .state = held ? JobState::leased : JobState::queued,
             .kernel = rows.text(3),
             .version = rows.text(4),
             .problem = parse_problem(rows.text(5)),
             .platform = rows.text(6),
             .sweeps = db.integers("SELECT sweep FROM sweep_jobs WHERE job = ? ORDER BY 1",
                                   rows.integer(0)),
             .node = held ? rows.optional_text(7) : std::nullopt,
             .served = rows.integer(8) != 0});
    }
    return report;
}

std::vector<std::int64_t> listed_sweeps(store::Connection& db, std::int64_t limit) {
    return db.integers(R"(
        SELECT id FROM (SELECT id FROM sweeps ORDER BY id DESC LIMIT ?)
        UNION SELECT sweep FROM awaited_node_kinds
        UNION SELECT sweep FROM sweep_jobs
            WHERE job IN (SELECT id FROM jobs WHERE state IN ('queued', 'leased'))
        ORDER BY id DESC)",
                       limit);
}

Revision revision_of(store::Connection& db, std::int64_t now_ms) {
    FieldHash results;
    add_rows(db.query(R"(
        SELECT json_array((SELECT max(id) FROM measurements), (SELECT measurements FROM tally),
            (SELECT count(*) FROM series), (SELECT max(recency) FROM bundles),
            (SELECT count(*) FROM platforms), (SELECT count(*) FROM platform_aliases), id)
        FROM identity)"),
             results);
    FieldHash work;
    add_rows(
        db.query("SELECT json_array((SELECT max(id) FROM sweeps), (SELECT max(id) FROM jobs))"),
        work);
    add_rows(db.query("SELECT json_array(id, state, expires_ms > ?, progress) FROM jobs "
                      "WHERE state IN ('queued', 'leased') ORDER BY id",
                      now_ms),
             work);
    add_rows(db.query("SELECT json_array(sweep, label, note) FROM awaited_node_kinds ORDER BY 1"),
             work);
    add_rows(db.query("SELECT json_array(id, seen_ms) FROM agents WHERE expires_ms > ? ORDER BY id",
                      now_ms),
             work);
    return {results.hex(16), work.hex(16)};
}

} // namespace crosstune::queries
