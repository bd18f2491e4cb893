#include "agent/daemon/failure_streak.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace crosstune::daemon {
namespace {

/// So few are more likely a kernel's fault than the node's.
constexpr int failures_without_pause = 2;
constexpr double longest_pause_s = 120;

} // namespace

void FailureStreak::note(const Batch& batch) {
    if (!batch.measurements.empty() || !batch.round.empty()) {
        measuring_lease_ = batch.lease;
        failures_ = 0;
    }
    if (batch.end == JobState::failed && batch.lease != measuring_lease_ &&
        ++failures_ > failures_without_pause) {
        pause_ = Seconds(std::min(std::exp2(failures_ - failures_without_pause), longest_pause_s));
    }
}

Seconds FailureStreak::take_pause() { return std::exchange(pause_, {}); }

} // namespace crosstune::daemon
