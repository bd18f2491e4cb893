#include "agent/daemon/uploader.hpp"

#include "schema/json/wire.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace crosstune::daemon {
namespace {

/// A heartbeat also asks whether the job was cancelled, which is likeliest soon after its start.
constexpr Seconds shortest_interval{1};
constexpr Seconds longest_interval{5};

} // namespace

Uploader::Uploader(Transport& server, std::string agent_path, const std::filesystem::path& spool,
                   std::int64_t spool_bytes, Seconds lease)
    : server_(server), agent_path_(std::move(agent_path)), lease_(lease),
      spool_(spool, spool_bytes),
      deliverer_([this](const std::stop_token& stop) { keep_delivering(stop); }),
      renewer_([this](const std::stop_token& stop) { keep_renewing(stop); }) {}

void Uploader::hold(const std::string& lease, const std::stop_source& job_stop) {
    const std::scoped_lock lock(mutex_);
    leases_.emplace(lease, Held{job_stop});
}

void Uploader::let_go(const std::string& lease) {
    const std::scoped_lock lock(mutex_);
    if (const auto held = leases_.find(lease); held != leases_.end()) {
        held->second.last_batch = spool_.added();
    }
}

void Uploader::submit(const Batch& batch, const std::stop_token& stop) {
    spool_.add(batch);
    {
        const std::scoped_lock lock(mutex_);
        changed_.notify_all();
    }
    if (!batch.end) {
        wait_for_room(0, stop);
    }
}

void Uploader::wait_for_room(std::int64_t delivered, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    for (bool told = false; !stop.stop_requested() && !refusal_;) {
        const bool full = spool_.is_full();
        if (!full && spool_.gone() >= delivered) {
            return;
        }
        if (full && !std::exchange(told, true)) {
            spdlog::warn("the spool {} is full (limits.spool_mib); work waits until its files are "
                         "delivered or removed",
                         spool_.folder().string());
        }
        changed_.wait_for(lock, Seconds(0.1));
    }
}

void Uploader::catch_up(const std::stop_token& stop) {
    wait_for_room(spool_.added(), stop);
    const std::scoped_lock lock(mutex_);
    if (refusal_) {
        throw Unauthorized(*refusal_);
    }
    if (stop.stop_requested()) {
        throw Interrupted();
    }
}

bool Uploader::drain(Seconds longest) {
    std::unique_lock lock(mutex_);
    hurry_ = true;
    changed_.notify_all();
    changed_.wait_for(lock, longest, [this] { return spool_.empty() || refusal_; });
    return spool_.empty();
}

bool Uploader::attempt(const std::function<void()>& call, const BackOff& back_off,
                       const char* what) {
    try {
        call();
        return true;
    } catch (const Unauthorized& error) {
        const std::scoped_lock lock(mutex_);
        refusal_ = error.what();
        for (auto& entry : leases_) {
            entry.second.job_stop.request_stop();
        }
        changed_.notify_all();
    } catch (const Interrupted&) {
        return false; // Either the thread is to end, or the server took too long.
    } catch (const std::exception& error) {
        if (!back_off.is_failing()) {
            spdlog::warn("{}: {}", what, error.what());
        }
    }
    return false;
}

void Uploader::keep_delivering(const std::stop_token& stop) {
    BackOff back_off(std::min<Seconds>(lease_ / 4, Seconds(15)));
    while (!stop.stop_requested()) {
        const bool delivered =
            attempt([&] { spool_.deliver(server_, stop); }, back_off, "results wait in the spool");
        std::unique_lock lock(mutex_);
        changed_.notify_all();
        if (delivered) {
            back_off.reset();
            changed_.wait(lock, stop, [this] { return !spool_.empty(); });
        } else {
            changed_.wait_for(lock, stop, back_off.next(), [this] { return hurry_; });
        }
        hurry_ = false;
    }
}

Seconds Uploader::heartbeat_interval() {
    const std::scoped_lock lock(mutex_);
    Seconds interval = leases_.empty() ? shortest_interval : longest_interval;
    for (const auto& entry : leases_) {
        const Seconds age = Clock::now() - entry.second.since;
        interval = std::min(interval, std::max(age / 4, shortest_interval));
    }
    return std::min(interval, lease_ / 5);
}

void Uploader::send_heartbeat(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    std::erase_if(leases_, [this](const auto& entry) {
        return entry.second.last_batch && *entry.second.last_batch <= spool_.gone();
    });
    const Heartbeat heartbeat{.leases = keys_of(leases_)};
    lock.unlock();
    if (heartbeat.leases.empty()) {
        return;
    }
    HeartbeatReply reply{.revoked = heartbeat.leases};
    try {
        // A connection that has gone silent must not use up the lease.
        reply = decode<HeartbeatReply>(
            call_within(server_, {"POST", agent_path_ + "/heartbeat", encode(heartbeat)},
                        std::max(lease_ / 3, longest_interval), stop));
    } catch (const NotFound&) {
        spdlog::warn("the server no longer knows this agent");
    }
    lock.lock();
    for (const std::string& lease : reply.revoked) {
        if (const auto held = leases_.extract(lease)) {
            held.mapped().job_stop.request_stop();
        }
    }
}

void Uploader::keep_renewing(const std::stop_token& stop) {
    // A server that restarts gives each lease its whole time again, and must be reached within it.
    BackOff back_off(std::min<Seconds>(lease_ / 5, Seconds(15)));
    while (!stop.stop_requested()) {
        if (attempt([&] { send_heartbeat(stop); }, back_off, "leases are not being renewed")) {
            back_off.reset();
            sleep_for(heartbeat_interval(), stop);
        } else {
            sleep_for(back_off.next(), stop);
        }
    }
}

} // namespace crosstune::daemon
