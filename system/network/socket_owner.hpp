#pragma once

#include <sys/types.h>

#include <optional>

namespace crosstune::inline system {

/// The user who owns the other end of a TCP connection within this machine. Nothing if that end is
/// elsewhere or has been closed, or if Linux does not say.
std::optional<uid_t> owner_of_peer(int socket);

} // namespace crosstune::inline system
