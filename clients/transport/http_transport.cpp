#include "clients/transport/http_transport.hpp"

#include "clients/transport/socket.hpp"
#include "schema/bundle.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fmt/core.h>

#include <mutex>
#include <optional>
#include <utility>

namespace crosstune::transport {
namespace {

namespace http = boost::beast::http;
using Clock = std::chrono::steady_clock;
using Parser = http::response_parser<http::string_body>;
using namespace std::chrono_literals;

constexpr auto connect_limit = 10s;
/// Longer than the server holds a long poll.
constexpr auto answer_limit = 120s;
constexpr auto transfer_limit = 600s;
constexpr auto refusal_limit = 2s;
/// Well short of when a server closes an idle connection, so that a request does not meet that.
constexpr auto longest_kept = 20s;

std::string upload_of(const std::string& file) {
    if (std::filesystem::is_regular_file(file) &&
        std::filesystem::file_size(file) > max_bundle_bytes) {
        throw InputError(fmt::format("{}: a server takes files of up to {}; gzip it", file,
                                     bytes_text(max_bundle_bytes)));
    }
    return read_file(file);
}

/// Reads the headers or, once it has those, the body.
void read_part(Socket& socket, std::string& input, Parser& parser, const Patience& patience) {
    const bool is_body = parser.is_header_done();
    parser.eager(is_body);
    while (is_body ? !parser.is_done() : !parser.is_header_done()) {
        boost::system::error_code error = http::error::need_more;
        if (!input.empty()) {
            input.erase(0, parser.put(boost::asio::buffer(input), error));
        }
        if (error == http::error::need_more) {
            error = {};
            if (!socket.read(input, patience)) {
                parser.got_some() ? parser.put_eof(error) : socket.fail("it closed the connection");
            }
        }
        if (error) {
            socket.fail(error.message());
        }
    }
}

Response read_response(Socket& socket, std::string& input, Parser& parser,
                       const Patience& patience) {
    parser.body_limit(2 * max_bundle_bytes);
    read_part(socket, input, parser, patience);
    read_part(socket, input, parser, {transfer_limit, patience.stop});
    auto& response = parser.get();
    return {static_cast<int>(response.result_int()), std::move(response.body()),
            std::string(response[http::field::content_type])};
}

/// A server that refuses a request by its headers answers and closes, without taking the body.
std::optional<Response> early_refusal(Socket& socket, const std::stop_token& stop) {
    try {
        Parser parser;
        std::string input;
        Response response = read_response(socket, input, parser, {refusal_limit, stop});
        return response.status >= 400 ? std::optional(std::move(response)) : std::nullopt;
    } catch (const Unavailable&) {
        return std::nullopt;
    }
}

class HttpTransport : public Transport {
public:
    explicit HttpTransport(const HttpClientOptions& options)
        : url_(parse_server_url(options.url)), keeps_connections_(options.keeps_connections) {
        if (options.token.find_first_of("\r\n") != std::string::npos) {
            throw InputError("a token is one line, and this one has several");
        }
        if (!url_.uses_tls && !is_loopback(url_.host) && !options.plain_http) {
            throw InputError(fmt::format(
                "{} would be reached without TLS, and is not on loopback; use its https:// URL, or "
                "--plain-http (CROSSTUNE_PLAIN_HTTP=1) if you trust everyone on the network",
                url_.authority));
        }
        tls_ = url_.uses_tls ? client_tls_context(url_, options.ca_file) : nullptr;
        headers_ = fmt::format(
            "Host: {}\r\nContent-Type: application/json\r\n{}{}", url_.authority,
            options.token.empty() ? "" : "Authorization: Bearer " + options.token + "\r\n",
            keeps_connections_ ? "" : "Connection: close\r\n");
    }

    /// A request is never sent twice, since the server may have acted on it.
    Response send(const Request& request, const std::stop_token& stop) override {
        const std::string upload = request.body_file.empty() ? "" : upload_of(request.body_file);
        const std::string& body = request.body_file.empty() ? request.body : upload;
        std::unique_ptr<Socket> socket = connect(stop);
        const Patience sending(transfer_limit, stop);
        socket->write(fmt::format("{} {}{} HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n",
                                  request.method, url_.prefix, request.target, headers_,
                                  body.size()),
                      sending);
        try {
            socket->write(body, sending);
        } catch (const Unavailable&) {
            if (auto refusal = early_refusal(*socket, stop)) {
                return std::move(*refusal);
            }
            throw;
        }

        Parser parser;
        std::string input;
        Response response = read_response(*socket, input, parser, {answer_limit, stop});
        if (keeps_connections_ && parser.keep_alive() && input.empty()) {
            const std::scoped_lock lock(mutex_);
            idle_.push_back({std::move(socket), Clock::now()});
        }
        return response;
    }

private:
    struct Idle {
        std::unique_ptr<Socket> socket;
        Clock::time_point since;
    };

    std::unique_ptr<Socket> connect(const std::stop_token& stop) {
        if (stop.stop_requested()) {
            throw Interrupted();
        }
        std::unique_lock lock(mutex_);
        std::erase_if(idle_, [](const Idle& idle) {
            return Clock::now() - idle.since > longest_kept || !idle.socket->is_open();
        });
        if (idle_.empty()) {
            lock.unlock();
            return std::make_unique<Socket>(url_, tls_, Patience(connect_limit, stop));
        }
        std::unique_ptr<Socket> socket = std::move(idle_.back().socket);
        idle_.pop_back();
        return socket;
    }

    ServerUrl url_;
    bool keeps_connections_;
    TlsContext tls_;
    std::string headers_;
    std::mutex mutex_;
    std::vector<Idle> idle_;
};

} // namespace

std::unique_ptr<Transport> make_http_transport(const HttpClientOptions& options) {
    return std::make_unique<HttpTransport>(options);
}

} // namespace crosstune::transport
