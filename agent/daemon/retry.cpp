#include "agent/daemon/retry.hpp"

#include <algorithm>
#include <condition_variable>
#include <thread>

namespace crosstune {

void sleep_for(Seconds duration, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
}

std::string call_within(Transport& server, const Request& request, Seconds limit,
                        const std::stop_token& stop) {
    std::stop_source give_up;
    const std::stop_callback forward(stop, [&give_up] { give_up.request_stop(); });
    const std::jthread timer([&](const std::stop_token& done) {
        sleep_for(limit, done);
        give_up.request_stop();
    });
    return server.call(request, give_up.get_token());
}

Seconds BackOff::next() {
    span_ = std::min(std::max(2 * span_, Seconds(0.1)), longest_);
    return span_ * std::uniform_real_distribution(0.5, 1.0)(random_);
}

} // namespace crosstune
