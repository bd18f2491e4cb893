#include "agent/daemon/lifetime.hpp"

#include "system/clock.hpp"

#include <spdlog/spdlog.h>

namespace crosstune::daemon {

Lifetime::Lifetime(LifetimeOptions options, const std::stop_token& leave,
                   const std::stop_token& leave_now)
    : options_(options), on_leave_(leave, [this] { closing_.request_stop(); }),
      on_leave_now_(leave_now, [this] { over_.request_stop(); }), thread_([this] { watch(); }) {}

Lifetime::~Lifetime() {
    over_.request_stop();
    closing_.request_stop();
}

std::shared_ptr<void> Lifetime::at_work() {
    ++jobs_;
    return {nullptr, [this](void*) {
                idle_since_ = Clock::now();
                --jobs_;
            }};
}

Seconds Lifetime::until_idle() const {
    if (options_.idle_exit <= Seconds{}) {
        return std::chrono::hours(24);
    }
    return options_.idle_exit - (jobs_ > 0 ? Clock::duration{} : Clock::now() - idle_since_.load());
}

void Lifetime::watch() {
    while (!closing_.stop_requested()) {
        if (const Seconds left = until_idle(); left > Seconds{}) {
            sleep_for(left, closing());
        } else {
            spdlog::info("no job for {} s; leaving", options_.idle_exit.count());
            closing_.request_stop();
        }
    }
    if (jobs_ > 0 && options_.drain > Seconds{}) {
        spdlog::info("draining: jobs may go on for {} s", options_.drain.count());
    }
    sleep_for(options_.drain, over());
    over_.request_stop();
}

} // namespace crosstune::daemon
