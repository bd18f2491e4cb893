#include "server/scheduler/agents.hpp"

#include "server/store/platforms.hpp"

#include <fmt/core.h>

namespace crosstune {
namespace {

constexpr std::int64_t forget_after_ms = std::int64_t{7} * 24 * 3600 * 1000;

} // namespace

Welcome welcome_agent(Connection& db, const Moment& moment, const Hello& hello) {
    if (hello.protocol != protocol_version) {
        throw InputError(fmt::format(
            "the agent speaks protocol {} and the server {}; run the same release on both",
            hello.protocol, protocol_version));
    }
    if (hello.agent.empty() || hello.platforms.empty()) {
        throw InputError("an agent needs an id and at least one platform");
    }
    db.run("DELETE FROM agents WHERE id = ? OR expires_ms < ?", hello.agent,
           moment.now_ms - forget_after_ms);
    db.run("INSERT INTO agents VALUES (?, ?, ?, ?, ?)", hello.agent, hello.node, moment.holder,
           moment.now_ms, moment.now_ms + moment.lease_ms);
    for (const Platform& platform : hello.platforms) {
        if (platform.name.empty() || platform.cores < 1) {
            throw InputError("a platform needs a name and at least one core");
        }
        db.run("INSERT OR IGNORE INTO agent_platforms VALUES (?, ?)", store_platform(db, platform),
               hello.agent);
    }
    Rows identity = db.query("SELECT id FROM identity");
    identity.next();
    return {.database = identity.text(0), .lease_s = static_cast<double>(moment.lease_ms) / 1000};
}

void touch_agent(Connection& db, const Moment& moment, const std::string& agent) {
    if (db.integer("SELECT count(*) FROM agents WHERE id = ?", agent) == 0) {
        throw NotFound("this server does not know the agent " + agent);
    }
    // Not on every poll, since each change costs a flush to disk.
    db.run("UPDATE agents SET seen_ms = ?1, expires_ms = ?1 + ?2 WHERE id = ?3 AND seen_ms <= ?1 - "
           "?2 / 4",
           moment.now_ms, moment.lease_ms, agent);
}

void remove_agent(Connection& db, const std::string& agent) {
    db.run("UPDATE jobs SET state = 'queued', lease = NULL WHERE state = 'leased' AND agent = ?",
           agent);
    db.run("DELETE FROM agents WHERE id = ?", agent);
}

bool is_served(Connection& db, const Moment& moment, const std::string& platform) {
    return db.integer("SELECT 1 FROM platforms p JOIN agent_platforms ap ON ap.platform = p.id "
                      "JOIN agents a ON a.id = ap.agent WHERE p.name = ? AND a.holder = ? AND "
                      "a.expires_ms > ?",
                      platform, moment.holder, moment.now_ms) != 0;
}

std::vector<AgentEntry> list_agents(Connection& db, const Moment& moment) {
    std::vector<AgentEntry> agents;
    Rows rows = db.query(
        "SELECT a.id, a.node, a.seen_ms, p.name FROM agents a "
        "JOIN agent_platforms ap ON ap.agent = a.id JOIN platforms p ON p.id = ap.platform "
        "WHERE a.expires_ms > ? ORDER BY a.node, a.id, p.name",
        moment.now_ms);
    for (std::string previous; rows.next(); previous = rows.text(0)) {
        if (rows.text(0) != previous) {
            agents.push_back({.node = rows.text(1), .seen_at = timestamp_text(rows.integer(2))});
        }
        agents.back().platforms.push_back(rows.text(3));
    }
    return agents;
}

} // namespace crosstune
