#pragma once

namespace crosstune {

/// The argument with which the agent starts its own program as a worker.
inline constexpr const char* worker_argument = "--worker";

/// Serves orders until the agent hangs up, and returns the exit code.
int worker_main();

} // namespace crosstune
