#include "system/clock.hpp"

#include <algorithm>
#include <condition_variable>

namespace crosstune::inline system {

void sleep_for(Seconds duration, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
}

Seconds BackOff::next() {
    span_ = std::min(std::max(2 * span_, Seconds(0.1)), longest_);
    return span_ * std::uniform_real_distribution(0.5, 1.0)(random_);
}

} // namespace crosstune::inline system
