// SIGINT, SIGTERM, SIGUSR1 and SIGHUP ask a command to stop.
#pragma once

#include <stop_token>

namespace crosstune::cli {

/// The first signal asks for an orderly stop, and a later one ends the process. Call it before any
/// thread is started.
std::stop_token stop_on_signals();

/// The signal that asked for the stop, or 0.
int first_signal();

/// For a command that stops in two stages: the second signal then only requests this stop.
std::stop_token stop_on_second_signal();

} // namespace crosstune::cli
