#pragma once

#include "schema/protocol/transport.hpp"
#include "system/clock.hpp"

namespace crosstune::daemon {

/// As `Transport::call`, but throws Interrupted once `limit` has passed.
std::string call_within(Transport& server, const Request& request, Seconds limit,
                        const std::stop_token& stop = {});

} // namespace crosstune::daemon
