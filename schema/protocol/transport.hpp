// How a client reaches the routes: over HTTP, or by a call within its own process.
#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <string_view>

namespace crosstune::inline schema {

/// An HTTP request, whether or not it crosses a socket.
struct Request {
    std::string method;
    /// The path and the query.
    std::string target;
    std::string body;
    /// A local file to send in place of `body`, so that it need not be held in memory.
    std::string body_file;
};

/// A route's answer.
struct Response {
    int status = 200;
    std::string body;
    std::string content_type = "application/json";
};

/// Safe to use from several threads.
class Transport {
public:
    Transport() = default;
    Transport(const Transport&) = delete;
    Transport& operator=(const Transport&) = delete;
    virtual ~Transport() = default;

    /// Throws Unavailable if no response came, and Interrupted once `stop` is requested.
    virtual Response send(const Request& request, const std::stop_token& stop) = 0;

    /// The body of a successful response. Any other is thrown as the fault that caused it.
    std::string call(const Request& request, const std::stop_token& stop = {});
};

/// A target's parameters, by name and unescaped.
using Query = std::map<std::string, std::string>;

/// Leaves out empty values.
std::string make_target(std::string_view path, const Query& query);

/// The part of a target after `?`. Throws InputError.
Query parse_query(std::string_view text);

} // namespace crosstune::inline schema
