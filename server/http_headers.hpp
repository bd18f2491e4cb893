// What HTTP adds to a route's response: validators, compression, and the policy for browsers.
#pragma once

#include "schema/transport.hpp"

#include <vector>

namespace crosstune {

using Headers = std::vector<std::pair<std::string, std::string>>;

inline constexpr std::string_view event_stream_type = "text/event-stream";

/// The request's headers of these names.
struct Preferences {
    std::string accept_encoding;
    std::string if_none_match;
};

/// The headers to send with a response. It may compress the body, or make the response a 304.
Headers prepare_response(const Request& request, const Preferences& preferences,
                         Response& response);

} // namespace crosstune
