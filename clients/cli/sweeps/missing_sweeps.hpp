#pragma once

#include "clients/cli/sweeps/sweep_session.hpp"
#include "schema/sweep.hpp"

namespace crosstune::cli {

/// `sweep --missing`: tunes the problems and platforms that applications asked for in vain.
struct MissingSweeps {
    const ConnectionOptions& connection;
    /// Only this kernel's misses, unless it is empty.
    std::string kernel;
    /// The budget and so on. If it names platforms, only their misses count.
    SweepRequest request;
    bool detach = false;
};

ExitCode sweep_missing(SweepSession& session, const MissingSweeps& options,
                       const std::stop_token& stop);

} // namespace crosstune::cli
