// The file of plans that `run` gives the preloaded library, kept from a database or a server.
#pragma once

#include "clients/cli/options/connection.hpp"

#include <filesystem>

namespace crosstune::cli {

/// Beside the database, or for a server in the cache. It is a link to a file that never changes,
/// so that all the ranks of a job can read the same.
std::filesystem::path plans_file(const ConnectionOptions& connection);

/// Whether the results may have changed since it was written.
bool plans_are_old(const ConnectionOptions& connection);

/// Throws Error.
void write_plans(const ConnectionOptions& connection, Transport& server,
                 const std::stop_token& stop);

} // namespace crosstune::cli
