// A node that cannot work fails jobs faster than sound nodes finish them, and would get them all.
#pragma once

#include "schema/protocol/job.hpp"
#include "system/processes/process.hpp"

namespace crosstune::daemon {

/// Counts the jobs in a row that failed with nothing measured.
class FailureStreak {
public:
    void note(const Batch& batch);

    /// How long to leave jobs to other nodes. Each failure's pause is given once.
    Seconds take_pause();

private:
    int failures_ = 0;
    std::string measuring_lease_;
    Seconds pause_{};
};

} // namespace crosstune::daemon
