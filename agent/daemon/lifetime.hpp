#pragma once

#include "system/processes/process.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <thread>

namespace crosstune::daemon {

struct LifetimeOptions {
    /// How long jobs may go on once the agent has been asked to leave.
    Seconds drain{};
    /// It leaves by itself after so long without a job; 0 for never.
    Seconds idle_exit{};
};

/// Decides when an agent stops taking jobs, and when it hands back those that it has.
class Lifetime {
public:
    /// `leave_now` cuts a drain short.
    Lifetime(LifetimeOptions options, const std::stop_token& leave,
             const std::stop_token& leave_now = {});
    Lifetime(const Lifetime&) = delete;
    Lifetime& operator=(const Lifetime&) = delete;
    ~Lifetime();

    /// No more jobs are to be taken.
    [[nodiscard]] std::stop_token closing() const { return closing_.get_token(); }
    /// Jobs are to be handed back.
    [[nodiscard]] std::stop_token over() const { return over_.get_token(); }

    /// The agent is not idle while the result lives.
    [[nodiscard]] std::shared_ptr<void> at_work();

private:
    using Forward = std::stop_callback<std::function<void()>>;

    [[nodiscard]] Seconds until_idle() const;
    void watch();

    LifetimeOptions options_;
    std::stop_source closing_;
    std::stop_source over_;
    std::atomic<int> jobs_ = 0;
    std::atomic<Clock::time_point> idle_since_ = Clock::now();
    Forward on_leave_;
    Forward on_leave_now_;
    std::jthread thread_;
};

} // namespace crosstune::daemon
