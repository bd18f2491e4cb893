#pragma once

#include <string>

namespace crosstune::worker {

/// Serves the orders of the agent that listens at `socket_name`, until it goes.
int worker_main(const std::string& socket_name);

} // namespace crosstune::worker
