#pragma once

#include "agent/process.hpp"
#include "agent/spool.hpp"

#include <condition_variable>
#include <thread>

namespace crosstune {

/// Talks to the server in the background, so that jobs never wait for the network:
/// it empties the spool, renews leases, and stops jobs whose lease is gone.
class Uplink {
public:
    /// `agent_path` is this agent's route.
    Uplink(Transport& server, std::string agent_path, const std::filesystem::path& spool,
           Seconds heartbeat);

    void hold(const std::string& lease, const std::stop_source& job_stop);
    void let_go(const std::string& lease);
    void submit(const Batch& batch);

    /// Returns whether the spool became empty in time.
    bool drain(Seconds longest);

private:
    void run(const std::stop_token& stop);
    void beat(const std::stop_token& stop);

    Transport& server_;
    std::string agent_path_;
    Seconds heartbeat_;
    Spool spool_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::map<std::string, std::stop_source> leases_;
    std::jthread thread_;
};

/// As `Transport::call`, but throws Interrupted once `limit` has passed.
std::string call_within(Transport& server, const Request& request, Seconds limit);

/// Returns early if `stop` is requested.
void sleep_for(Seconds duration, const std::stop_token& stop);

} // namespace crosstune
