#pragma once

#include "system/errors.hpp"

#include <string>

namespace crosstune::inline schema {

/// Both sides check, since either may be the older. Throws InputError.
inline void check_protocols(int agent, int server) {
    if (agent != server) {
        throw InputError("the agent speaks protocol " + std::to_string(agent) + " and the server " +
                         std::to_string(server) + "; install the " +
                         (agent < server ? "server's release on the agent's node"
                                         : "agent's release on the server"));
    }
}

} // namespace crosstune::inline schema
