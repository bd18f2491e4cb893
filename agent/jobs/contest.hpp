// Decides a platform's best among some entrants, as the server will from the same rounds.
#pragma once

#include "agent/jobs/round.hpp"

namespace crosstune::jobs {

struct Contest {
    Executor& executor;
    Racer& racer;
    const statistics::Costs& costs;
    std::function<bool(const Settings&)> eligible;
    /// The default, as it is measured here.
    Settings usual;
    std::optional<Settings> best;
    /// Whether the best has already passed many calls, and been timed in new processes.
    bool is_checked = false;
    bool is_confirmed = false;
    std::uint64_t seed = 0;
    BetweenSteps between;
};

struct ContestResult {
    std::optional<Settings> winner;
    /// As `Batch::confirmation`; empty if none was needed.
    statistics::Round confirmation;
};

/// The round's winner must pass many calls, and then beat the default again in new processes. One
/// that fails is marked so in the round, and gives way to the next.
ContestResult decide(const Contest& contest, statistics::Round& round);

/// Makes the entry a failure unless it passes many calls in a new process.
void check_many_calls(Executor& executor, Measurement& entry, const BetweenSteps& between);

/// Times two versions in turns. Throws Error if either fails.
VersionComparison compare_versions(const Side& old_side, const Side& new_side, std::uint64_t seed,
                                   const BetweenSteps& between);

} // namespace crosstune::jobs
