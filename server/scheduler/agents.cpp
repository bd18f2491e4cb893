#include "server/scheduler/agents.hpp"

#include "schema/json/wire.hpp"
#include "server/scheduler/jobs.hpp"
#include "server/scheduler/rechecks.hpp"
#include "server/store/database/database.hpp"
#include "server/store/platforms.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::scheduler {
namespace {

constexpr std::int64_t forget_after_ms = std::int64_t{7} * 24 * 3600 * 1000;
constexpr std::size_t max_label_bytes = 200;
constexpr std::size_t max_list_entries = 1000;

void check_hello(const Hello& hello) {
    if (hello.agent.empty() || hello.platforms.empty()) {
        throw InputError("an agent needs an id and at least one platform");
    }
    if (hello.label.size() > max_label_bytes ||
        std::ranges::any_of(hello.label, [](unsigned char c) { return c < ' '; })) {
        throw InputError(fmt::format("label: give one line of up to {} bytes", max_label_bytes));
    }
    if (hello.kernels.size() > max_list_entries) {
        throw InputError(fmt::format("kernels: give up to {} names", max_list_entries));
    }
    if ((!hello.software.empty() && hello.software.size() != hello.platforms.size()) ||
        std::ranges::any_of(hello.software,
                            [](const RunContext& one) { return one.size() > max_list_entries; })) {
        throw InputError(fmt::format(
            "software: give an object for each platform, with up to {} keys", max_list_entries));
    }
}

} // namespace

Welcome welcome_agent(store::Connection& db, const Moment& moment, const Hello& hello) {
    check_hello(hello);
    db.run("DELETE FROM agents WHERE id = ? OR expires_ms < ?", hello.agent,
           moment.now_ms - forget_after_ms);
    db.run("INSERT INTO agents (id, node, holder, seen_ms, expires_ms, protocol, label, kernels) "
           "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
           hello.agent, hello.node, moment.holder, moment.now_ms, moment.now_ms + moment.lease_ms,
           std::int64_t{hello.protocol}, hello.label, encode(hello.kernels));
    for (std::size_t i = 0; i < hello.platforms.size(); ++i) {
        store::check_platform(hello.platforms[i]);
        const std::int64_t id = store::store_platform(db, hello.platforms[i]);
        db.run("INSERT OR IGNORE INTO agent_platforms VALUES (?, ?)", id, hello.agent);
        if (!hello.software.empty()) {
            note_software(db, moment, id, hello.node, hello.software[i]);
        }
    }
    queue_rechecks(db);
    return {.database = store::database_identity(db),
            .lease_s = static_cast<double>(moment.lease_ms) / 1000,
            .libraries = libraries_for(db, hello.agent)};
}

void require_agent(store::Connection& db, const std::string& agent) {
    // One that an earlier release of the server let in must say hello again, and hear the refusal.
    if (db.integer("SELECT count(*) FROM agents WHERE id = ? AND protocol = ?", agent,
                   std::int64_t{protocol_version}) == 0) {
        throw NotFound("this server does not know the agent " + agent);
    }
}

void touch_agent(store::Connection& db, const Moment& moment, const std::string& agent) {
    // Not on every poll, since each change costs a flush to disk.
    db.run("UPDATE agents SET seen_ms = ?1, expires_ms = ?1 + ?2 "
           "WHERE id = ?3 AND seen_ms <= ?1 - ?2 / 4",
           moment.now_ms, moment.lease_ms, agent);
}

void remove_agent(store::Connection& db, const std::string& agent) {
    hand_back_jobs(db, agent);
    db.run("DELETE FROM agents WHERE id = ?", agent);
}

bool is_served(store::Connection& db, const Moment& moment, const std::string& platform,
               const std::string& kernel) {
    return db.integer(R"(
        SELECT 1 FROM platforms p JOIN agent_platforms ap ON ap.platform = p.id
        JOIN agents a ON a.id = ap.agent
        WHERE p.name = ? AND a.holder = ? AND a.expires_ms > ?
          AND a.id NOT IN (SELECT id FROM dedicated_agents)
          AND (?4 = '' OR a.kernels = '[]' OR ?4 IN (SELECT value FROM json_each(a.kernels))))",
                      platform, moment.holder, moment.now_ms, kernel) != 0;
}

} // namespace crosstune::scheduler
