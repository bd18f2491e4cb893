// The server's only use of Beast, which is slow to compile.
#include "server/http/http_reader.hpp"

#include "server/service/http_limits.hpp"
#include "system/text.hpp"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include <utility>

namespace crosstune::http {
namespace {

namespace http = boost::beast::http;

Response too_large(int status, const char* what, std::uint64_t limit) {
    return routes::problem_response(status, std::string(what) + " larger than " +
                                                bytes_text(static_cast<double>(limit)));
}

Response headers_too_large() {
    return too_large(431, "the request's line and headers are", service::max_header_bytes);
}

} // namespace

struct RequestReader::State {
    http::request_parser<http::string_body> parser;
    std::uint64_t body_limit = UINT64_MAX;
    std::size_t head_bytes = 0;
};

RequestReader::RequestReader() : state_(std::make_unique<State>()) {
    state_->parser.header_limit(service::max_header_bytes);
    state_->parser.body_limit(state_->body_limit);
}

RequestReader::~RequestReader() = default;

std::optional<Response> RequestReader::take(std::string& input) {
    const bool is_body = has_head();
    state_->parser.eager(is_body);
    boost::system::error_code error;
    try {
        const std::size_t taken = state_->parser.put(boost::asio::buffer(input), error);
        input.erase(0, taken);
        state_->head_bytes += is_body ? 0 : taken;
    } catch (const std::length_error&) {
        return headers_too_large(); // One that trails the last chunk.
    }
    // The parser's own limit starts anew after each part that it takes, and chunks have none.
    const std::size_t unfinished = error == http::error::need_more ? input.size() : 0;
    if (error == http::error::header_limit ||
        unfinished + (is_body ? 0 : state_->head_bytes) > service::max_header_bytes) {
        return headers_too_large();
    }
    if (error == http::error::body_limit) {
        return too_large(413, "the body is", state_->body_limit);
    }
    if (error && error != http::error::need_more) {
        return routes::problem_response(400, "not an HTTP request that this server reads: " +
                                                 error.message());
    }
    if (!is_body && has_head() && state_->parser.get().count(http::field::host) > 1) {
        return routes::problem_response(400, "Host: the header is given twice");
    }
    return std::nullopt;
}

std::optional<Response> RequestReader::limit_body(std::uint64_t bytes) {
    state_->parser.body_limit(state_->body_limit = bytes);
    if (state_->parser.content_length().value_or(0) > bytes) {
        return too_large(413, "the body is", bytes);
    }
    return std::nullopt;
}

bool RequestReader::has_head() const { return state_->parser.is_header_done(); }

bool RequestReader::is_done() const { return state_->parser.is_done(); }

RequestHead RequestReader::head() const {
    const auto& message = state_->parser.get();
    const auto header = [&message](http::field name) { return std::string(message[name]); };
    const std::string authorization = header(http::field::authorization);
    return {.method = std::string(message.method_string()),
            .target = std::string(message.target()),
            .host = header(http::field::host),
            .origin = header(http::field::origin),
            .token = lower_case(authorization).starts_with("bearer ")
                         ? trim(authorization.substr(7))
                         : "",
            .preferences = routes::Preferences{header(http::field::accept_encoding),
                                               header(http::field::if_none_match)},
            .keeps_alive = message.keep_alive(),
            .expects_continue = lower_case(header(http::field::expect)) == "100-continue"};
}

std::string RequestReader::release_body() { return std::move(state_->parser.get().body()); }

} // namespace crosstune::http
