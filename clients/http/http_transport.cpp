#include "clients/http/http_transport.hpp"

#include "schema/bundle.hpp"
#include "schema/errors.hpp"
#include "schema/file.hpp"
#include "schema/text.hpp"

#include <utility>

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <fmt/core.h>

namespace crosstune {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using namespace std::chrono_literals;

constexpr auto connect_limit = 10s;
/// Longer than the server holds a long poll.
constexpr auto answer_limit = 120s;
constexpr auto transfer_limit = 600s;

struct Address {
    std::string authority;
    std::string host;
    std::string port;
    std::string prefix;
};

Address parse_url(std::string url) {
    const std::string given = url;
    const bool has_scheme = url.starts_with("http://");
    url.erase(0, has_scheme ? 7 : 0);
    const std::size_t slash = std::min(url.find('/'), url.size());
    Address address{.authority = url.substr(0, slash), .prefix = url.substr(slash)};
    while (address.prefix.ends_with('/')) {
        address.prefix.pop_back();
    }
    const std::size_t colon =
        address.authority.ends_with(']') ? std::string::npos : address.authority.rfind(':');
    address.host = address.authority.substr(0, colon);
    address.port = colon != std::string::npos ? address.authority.substr(colon + 1)
                   : has_scheme               ? "80"
                                              : "7878";
    std::erase_if(address.host, [](char c) { return c == '[' || c == ']'; });
    const std::int64_t port = parse_integer(address.port).value_or(0);
    if (address.host.empty() || port < 1 || port > 65535) {
        throw InputError(fmt::format(
            R"(--server: "{}" is not a URL such as http://127.0.0.1:7878{})", given,
            given.starts_with("https:") ? " (HTTPS is not supported; use an SSH tunnel)" : ""));
    }
    return address;
}

std::string body_of(const Request& request) {
    if (request.body_file.empty()) {
        return request.body;
    }
    if (std::filesystem::is_regular_file(request.body_file) &&
        std::filesystem::file_size(request.body_file) > max_bundle_bytes) {
        throw InputError(fmt::format("{}: a server takes files of up to {}; gzip it",
                                     request.body_file, bytes_text(max_bundle_bytes)));
    }
    return read_file(request.body_file);
}

/// One request on a connection of its own.
class Exchange {
public:
    Exchange(const Address& address, const std::stop_token& stop)
        : address_(address), stop_(stop) {}

    Response run(const http::request<http::string_body>& request) {
        const auto endpoints = tcp::resolver(io_).resolve(address_.host, address_.port, error_);
        check();
        asio::async_connect(socket_, endpoints,
                            [this](ErrorCode error, const tcp::endpoint&) { error_ = error; });
        finish_within(connect_limit);
        std::ignore = socket_.set_option(tcp::no_delay(true), error_);

        const auto note = [this](ErrorCode error, std::size_t) { error_ = error; };
        http::async_write(socket_, request, note);
        finish_within(transfer_limit);
        parser_.body_limit(2 * max_bundle_bytes);
        http::async_read_header(socket_, buffer_, parser_, note);
        finish_within(answer_limit);
        if (!parser_.is_done()) {
            http::async_read(socket_, buffer_, parser_, note);
            finish_within(transfer_limit);
        }
        auto& response = parser_.get();
        return {static_cast<int>(response.result_int()), std::move(response.body()),
                std::string(response[http::field::content_type])};
    }

private:
    void finish_within(std::chrono::seconds limit) {
        io_.restart();
        bool abandoned = false;
        {
            const std::stop_callback on_stop(stop_, [this] { io_.stop(); });
            io_.run_for(limit);
            abandoned = stop_.stop_requested() || !io_.stopped();
        }
        if (abandoned) {
            // The operation refers to our buffers, so it must end before they do.
            std::ignore = socket_.close(error_);
            io_.restart();
            io_.run();
            error_ = asio::error::timed_out;
        }
        if (stop_.stop_requested()) {
            throw Interrupted();
        }
        check();
    }

    void check() const {
        if (error_) {
            throw Unavailable(fmt::format("cannot reach the server at {}: {}", address_.authority,
                                          error_.message()));
        }
    }

    const Address& address_;
    const std::stop_token& stop_;
    asio::io_context io_{1};
    tcp::socket socket_{io_};
    boost::beast::flat_buffer buffer_;
    http::response_parser<http::string_body> parser_;
    ErrorCode error_;
};

class HttpTransport : public Transport {
public:
    HttpTransport(const std::string& url, std::string token)
        : address_(parse_url(url)), token_(std::move(token)) {}

    Response send(const Request& request, const std::stop_token& stop) override {
        http::request<http::string_body> message(http::string_to_verb(request.method),
                                                 address_.prefix + request.target, 11,
                                                 body_of(request));
        message.set(http::field::host, address_.authority);
        message.set(http::field::content_type, "application/json");
        if (!token_.empty()) {
            message.set(http::field::authorization, "Bearer " + token_);
        }
        message.keep_alive(false);
        message.prepare_payload();
        return Exchange(address_, stop).run(message);
    }

private:
    Address address_;
    std::string token_;
};

} // namespace

std::unique_ptr<Transport> make_http_transport(const std::string& url, const std::string& token) {
    return std::make_unique<HttpTransport>(url, token);
}

} // namespace crosstune
