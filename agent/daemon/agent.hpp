#pragma once

#include "agent/build/cache.hpp"
#include "agent/build/disk_room.hpp"
#include "agent/daemon/lifetime.hpp"
#include "agent/daemon/spool.hpp"
#include "agent/jobs/executors/executors.hpp"
#include "system/errors.hpp"

namespace crosstune::daemon {

class FailureStreak;
class Uploader;

struct AgentOptions {
    std::vector<platform::LocalPlatform> platforms;
    jobs::HostSetup host;
    /// Holds a folder for each database.
    std::filesystem::path spool;
    std::int64_t spool_bytes = default_spool_bytes;
    std::int64_t cache_bytes = build::default_cache_bytes;
    std::string label;
    /// The only kernels that it runs; empty for all.
    std::vector<std::string> kernels;
};

/// A compiler, driver or library was replaced, so the platforms have to be found anew.
struct SoftwareChanged : Error {
    using Error::Error;
};

/// Leases jobs and runs them. Platforms that share no cores or device work at the same time.
class Agent {
public:
    /// Platforms that take turns.
    using Lane = std::vector<const platform::LocalPlatform*>;

    /// Offers its platforms to the server, and delivers what an earlier agent left in the spool.
    /// Throws Unavailable if the server is away, and InputError if it speaks another protocol.
    Agent(Transport& server, AgentOptions options, const std::stop_token& stop);
    Agent(const Agent&) = delete;
    Agent& operator=(const Agent&) = delete;
    /// Hands in what is left, as far as the server answers, and signs off.
    ~Agent();

    /// Returns when its lifetime is over, having handed its jobs back. It outlasts a server that is
    /// away, and throws Unauthorized, SoftwareChanged, or NotFound if the server has forgotten it.
    void run(Lifetime& lifetime);

    /// The same, for one command: until `stop`, and whatever becomes of the software.
    /// With `sweep`, it takes only that sweep's jobs.
    void run(const std::stop_token& stop, std::optional<std::int64_t> sweep = std::nullopt);

private:
    /// What the lanes of one run share.
    struct RunState {
        Lifetime& lifetime;
        std::optional<std::int64_t> sweep;
        bool checks_software = false;
        /// As the lifetime's, and also when a lane has failed.
        std::stop_source closing;
        std::stop_source over;
    };

    Welcome say_hello(const std::vector<std::string>& libraries, const std::stop_token& stop);
    void run_lanes(RunState state);
    void serve_lane(const Lane& lane, const RunState& state);
    void check_software(const Lane& lane) const;
    void execute(Job job, const Lane& lane, build::DiskRoom* room, FailureStreak& streak,
                 const std::stop_token& stop);
    package::Package fetch_package(const std::string& bundle, const std::stop_token& stop);

    Transport& server_;
    AgentOptions options_;
    std::string id_;
    std::string path_;
    /// As it was when the agent came to know it. Each entry belongs to its platform's lane.
    std::map<const platform::LocalPlatform*, RunContext> software_;
    build::CacheKeeper cache_;
    std::unique_ptr<Uploader> uploader_;
};

} // namespace crosstune::daemon
