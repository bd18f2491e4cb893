#pragma once

#include "agent/executors.hpp"
#include "schema/job.hpp"
#include "schema/transport.hpp"

namespace crosstune {

class Uplink;

struct AgentOptions {
    std::vector<LocalPlatform> platforms;
    HostSetup host;
    /// Holds a folder for each database.
    std::filesystem::path spool;
};

/// Leases jobs and runs them. Platforms that share no cores or device work at the same time.
class Agent {
public:
    /// Platforms that take turns.
    using Lane = std::vector<const LocalPlatform*>;

    /// Offers its platforms to the server, and delivers what an earlier agent left in the spool.
    /// Throws Unavailable if the server is away.
    Agent(Transport& server, AgentOptions options, const std::stop_token& stop);
    Agent(const Agent&) = delete;
    Agent& operator=(const Agent&) = delete;
    /// Hands in what is left, as far as the server answers, and signs off.
    ~Agent();

    /// Returns when `stop` is requested, having handed its jobs back. It outlasts a server that is
    /// away, and throws Unauthorized, or NotFound if the server has another database now.
    /// With `sweep`, it takes only that sweep's jobs.
    void run(const std::stop_token& stop, std::optional<std::int64_t> sweep = std::nullopt);

private:
    void serve_lane(const Lane& lane, std::optional<std::int64_t> sweep,
                    const std::stop_token& stop);
    void execute(Job job, const Lane& lane, const std::stop_token& stop);

    Transport& server_;
    AgentOptions options_;
    std::string path_;
    std::unique_ptr<Uplink> uplink_;
};

} // namespace crosstune
