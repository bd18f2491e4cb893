#pragma once

#include "server/routes/route.hpp"

namespace crosstune {

/// For nodes that Slurm provides, or that have no route to the server.
std::vector<Route> node_kind_routes();

} // namespace crosstune
