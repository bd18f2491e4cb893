#pragma once

#include "server/routes/http_headers.hpp"

#include <cstdint>
#include <memory>
#include <optional>

namespace crosstune::http {

/// All that the server takes from a request's line and headers.
struct RequestHead {
    std::string method;
    std::string target;
    std::string host;
    std::string origin;
    std::string token;
    routes::Preferences preferences;
    bool keeps_alive = false;
    bool expects_continue = false;
};

/// Parses one HTTP/1 request as its bytes arrive.
class RequestReader {
public:
    RequestReader();
    RequestReader(const RequestReader&) = delete;
    RequestReader& operator=(const RequestReader&) = delete;
    ~RequestReader();

    /// Takes what it can from the front of `input`, and stops after the headers. Returns the
    /// response that refuses the request, if it is malformed or passes a limit.
    std::optional<Response> take(std::string& input);
    /// Call it between the headers and the body. Returns as `take` does.
    std::optional<Response> limit_body(std::uint64_t bytes);

    [[nodiscard]] bool has_head() const;
    [[nodiscard]] bool is_done() const;
    [[nodiscard]] RequestHead head() const;
    std::string release_body();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace crosstune::http
