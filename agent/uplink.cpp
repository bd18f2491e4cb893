#include "agent/uplink.hpp"

#include "schema/wire.hpp"

#include <spdlog/spdlog.h>

namespace crosstune {

Uplink::Uplink(Transport& server, std::string agent_path, const std::filesystem::path& spool,
               Seconds heartbeat)
    : server_(server), agent_path_(std::move(agent_path)), heartbeat_(heartbeat), spool_(spool),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Uplink::hold(const std::string& lease, const std::stop_source& job_stop) {
    const std::scoped_lock lock(mutex_);
    leases_.emplace(lease, job_stop);
}

void Uplink::let_go(const std::string& lease) {
    const std::scoped_lock lock(mutex_);
    leases_.erase(lease);
}

void Uplink::submit(const Batch& batch) {
    spool_.add(batch);
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
}

bool Uplink::drain(Seconds longest) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, longest, [this] { return spool_.empty(); });
}

void Uplink::beat(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const Heartbeat heartbeat{.leases = keys_of(leases_)};
    lock.unlock();
    if (heartbeat.leases.empty()) {
        return;
    }
    HeartbeatReply reply{.revoked = heartbeat.leases};
    try {
        reply = decode<HeartbeatReply>(
            server_.call({"POST", agent_path_ + "/heartbeat", encode(heartbeat)}, stop));
    } catch (const NotFound&) {
        spdlog::warn("the server no longer knows this agent");
    }
    lock.lock();
    for (const std::string& lease : reply.revoked) {
        if (const auto held = leases_.find(lease); held != leases_.end()) {
            held->second.request_stop();
        }
    }
}

void Uplink::run(const std::stop_token& stop) {
    bool failing = false;
    auto last_beat = Clock::now();
    while (!stop.stop_requested()) {
        try {
            spool_.deliver(server_, stop);
            if (Clock::now() - last_beat >= heartbeat_) {
                beat(stop);
                last_beat = Clock::now();
            }
            failing = false;
        } catch (const Interrupted&) {
            return;
        } catch (const std::exception& error) {
            if (!std::exchange(failing, true)) {
                spdlog::warn("results wait in the spool: {}", error.what());
            }
            sleep_for(heartbeat_, stop);
            continue;
        }
        std::unique_lock lock(mutex_);
        changed_.notify_all();
        changed_.wait_for(lock, stop, heartbeat_ - (Clock::now() - last_beat),
                          [this] { return !spool_.empty(); });
    }
}

std::string call_within(Transport& server, const Request& request, Seconds limit) {
    std::stop_source give_up;
    const std::jthread timer([&](const std::stop_token& done) {
        sleep_for(limit, done);
        give_up.request_stop();
    });
    return server.call(request, give_up.get_token());
}

void sleep_for(Seconds duration, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
}

} // namespace crosstune
