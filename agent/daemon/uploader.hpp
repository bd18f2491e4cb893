#pragma once

#include "agent/daemon/spool.hpp"
#include "agent/daemon/timed_call.hpp"

#include <condition_variable>
#include <functional>
#include <thread>

namespace crosstune::daemon {

/// Talks to the server in the background, so that jobs never wait for the network. One thread
/// empties the spool. Another renews leases, and stops jobs whose lease is gone.
class Uploader {
public:
    /// `agent_path` is this agent's route, and `lease` how long the server waits for a heartbeat.
    Uploader(Transport& server, std::string agent_path, const std::filesystem::path& spool,
             std::int64_t spool_bytes, Seconds lease);

    void hold(const std::string& lease, const std::stop_source& job_stop);
    /// The lease is still renewed until its last batch has been delivered.
    void let_go(const std::string& lease);
    /// Unless the batch is a job's last, it then waits while the spool is full.
    void submit(const Batch& batch, const std::stop_token& stop);

    /// Waits until all that was submitted before is delivered, so that the next job knows of it,
    /// and the spool has room. Throws Interrupted, and Unauthorized if the token is refused.
    void catch_up(const std::stop_token& stop);

    /// Returns whether the spool became empty in time.
    bool drain(Seconds longest);

private:
    struct Held {
        std::stop_source job_stop;
        Clock::time_point since = Clock::now();
        /// Once the job has ended: the place of its last batch in the spool.
        std::optional<std::int64_t> last_batch;
    };

    /// Returns whether it worked. A refused token stops every job.
    bool attempt(const std::function<void()>& call, const BackOff& back_off, const char* what);
    void keep_delivering(const std::stop_token& stop);
    void keep_renewing(const std::stop_token& stop);
    void send_heartbeat(const std::stop_token& stop);
    Seconds heartbeat_interval();
    void wait_for_room(std::int64_t delivered, const std::stop_token& stop);

    Transport& server_;
    std::string agent_path_;
    Seconds lease_;
    Spool spool_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::map<std::string, Held> leases_;
    /// Delivery is to be tried again without its pause.
    bool hurry_ = false;
    std::optional<std::string> refusal_;
    std::jthread deliverer_;
    std::jthread renewer_;
};

} // namespace crosstune::daemon
