// Durations, and pauses that a request to stop cuts short.
#pragma once

#include <chrono>
#include <random>
#include <stop_token>

namespace crosstune::inline system {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Returns early if `stop` is requested.
void sleep_for(Seconds duration, const std::stop_token& stop);

/// The pauses between tries of a server that is away. They start short, so that a restart costs
/// little, and are random, so that agents which lost the server together do not return together.
class BackOff {
public:
    explicit BackOff(Seconds longest = Seconds(15)) : longest_(longest) {}

    /// Between half and all of a span that starts at 0.1 s and doubles up to the longest.
    Seconds next();
    /// Whether the latest try failed.
    [[nodiscard]] bool is_failing() const { return span_ > Seconds{}; }
    void reset() { span_ = {}; }

private:
    Seconds longest_;
    Seconds span_{};
    std::minstd_rand random_{std::random_device()()};
};

} // namespace crosstune::inline system
