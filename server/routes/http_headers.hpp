// What HTTP adds to a route's response: validators, compression, and the policy for browsers.
#pragma once

#include "schema/protocol/transport.hpp"

#include <chrono>
#include <vector>

namespace crosstune::routes {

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

/// An RFC 9457 problem document.
Response problem_response(int status, const std::string& detail);

/// The one place where a fault becomes an HTTP status. Call it while handling one.
Response fault_response();

/// As it goes on the wire.
std::string response_text(const Response& response, const Headers& headers, bool keep_alive);

/// A response of server-sent events. It has no length, and ends with the connection.
class EventStream {
public:
    [[nodiscard]] bool has_begun() const { return !last_event_.empty(); }
    /// What there is to send, now that `event` is the latest. It may be nothing.
    std::string next(const std::string& event, const Headers& headers);

private:
    std::string last_event_;
    std::chrono::steady_clock::time_point sent_at_;
};

} // namespace crosstune::routes
