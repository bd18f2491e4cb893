// Misses wait in the cache, a file for each, so that ranks that miss alike report once, and so that
// an application needs neither a server nor a token.
#pragma once

#include "clients/node/config.hpp"
#include "schema/protocol/transport.hpp"

namespace crosstune::node {

std::filesystem::path miss_folder(const Config& config);

/// Throws Error.
void spool_miss(const std::filesystem::path& folder, const Miss& miss);

/// In one request, and forgets them once the server has them. Throws as `Transport::call` does.
void deliver_misses(const std::filesystem::path& folder, Transport& server,
                    const std::stop_token& stop);

} // namespace crosstune::node
