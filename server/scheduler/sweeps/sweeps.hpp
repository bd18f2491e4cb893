// Starting and cancelling sweeps.
#pragma once

#include "schema/reports/advice.hpp"
#include "server/scheduler/moment.hpp"
#include "server/store/kernels.hpp"

#include <functional>

namespace crosstune::scheduler {

/// A request with everything checked that needs no agent.
struct SweepPlan {
    package::Package package;
    /// The request held it or named one of the suite, as opposed to one that was stored.
    bool brings_code = false;
    bool keeps_latest = false;
    std::vector<Problem> problems;
    std::vector<Platform> platforms;
    SearchOptions search;
    std::vector<std::string> warnings;
    /// With these, `platforms` is empty, and `wanted` will choose among theirs.
    std::vector<std::string> node_kinds;
    /// The platforms that the request names.
    std::vector<std::string> wanted;
};

/// Only reads. Throws InputError, and Conflict if no platform is asked for and none has an agent.
SweepPlan plan_sweep(store::Connection& db, const Moment& moment, SweepRequest request);

/// One with no jobs yet. Returns its id.
std::int64_t add_sweep(store::Connection& db, const Moment& moment, std::int64_t bundle,
                       const SearchOptions& search, const std::vector<std::string>& warnings);

/// Gives the sweep a job for each of the plan's problems and platforms that it has none for.
void queue_tuning(store::Connection& db, std::int64_t sweep, std::int64_t kernel,
                  const SweepPlan& plan);

/// Queues its jobs, and returns the sweep's id.
std::int64_t start_sweep(store::Connection& db, const Moment& moment, const SweepPlan& plan);

/// A sweep with no search: each platform runs the wanted settings in a round with its best.
std::int64_t start_measuring(store::Connection& db, const Moment& moment,
                             const MeasureRequest& request);

/// What was measured stays. A sweep that has ended is left as it is.
void cancel_sweep(store::Connection& db, std::int64_t sweep);

/// Cancels the sweeps, and removes the agents, of commands that were killed.
void reap_dead_holders(store::Connection& db,
                       const std::function<bool(std::int64_t holder)>& is_alive);

} // namespace crosstune::scheduler
