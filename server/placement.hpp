// Which platforms a sweep runs on.
#pragma once

#include "server/scheduler/sweeps.hpp"

namespace crosstune {

/// Fills in the plan's platforms: those `wanted`, or else all with an agent that suit the kernel
/// and its problems. Throws InputError if one that is wanted does not.
void place_sweep(Connection& db, const Moment& moment, const std::vector<std::string>& wanted,
                 SweepPlan& plan);

} // namespace crosstune
