#include "agent/daemon/failure_streak.hpp"

#include <doctest/doctest.h>

using namespace crosstune;

TEST_CASE("jobs that fail with nothing measured earn growing pauses, until one measures") {
    daemon::FailureStreak streak;
    const auto pause_after = [&streak](JobState end, const char* lease = "barren") {
        streak.note({.lease = lease, .end = end});
        return streak.take_pause().count();
    };
    for (const double pause_s : {0, 0, 2, 4, 8, 16, 32, 64, 120, 120}) {
        CHECK(pause_after(JobState::failed) == pause_s);
        CHECK(pause_after(JobState::queued) == 0);
    }
    streak.note({.lease = "fruitful", .measurements = {Measurement{}}});
    CHECK(pause_after(JobState::failed, "fruitful") == 0);
    for (const double pause_s : {0, 0, 2}) {
        CHECK(pause_after(JobState::failed) == pause_s);
    }
}
