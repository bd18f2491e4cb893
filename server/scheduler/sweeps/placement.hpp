// Which platforms a sweep runs on.
#pragma once

#include "server/scheduler/sweeps/sweeps.hpp"

namespace crosstune::scheduler {

/// Fills in the plan's platforms: those `wanted`, or else all with an agent that suit the kernel
/// and its problems. Throws InputError if one that is wanted does not.
void place_sweep(store::Connection& db, const Moment& moment, SweepPlan& plan);

/// The same for the platforms that one kind of node offers, of which `wanted` need not match all.
/// Throws InputError or Conflict if none is left.
void place_among(const std::vector<Platform>& offered, SweepPlan& plan);

} // namespace crosstune::scheduler
