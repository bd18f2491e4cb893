// The server's only use of Boost, which is slow to compile.
#include "server/http_server.hpp"

#include "schema/bundle.hpp"
#include "server/http_headers.hpp"
#include "server/kept_responses.hpp"

#include <utility>

#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <spdlog/spdlog.h>

#include <set>

namespace crosstune {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;
using namespace std::chrono_literals;

/// Room for the largest bundle in base64. Only a caller with a token gets to send that much.
constexpr std::uint64_t max_body_bytes = max_bundle_bytes / 2 * 3;
constexpr std::uint64_t max_reader_body_bytes = 1 << 20;
/// A client's query lists the variants that it has compiled in.
constexpr std::uint32_t max_header_bytes = 64 << 10;
constexpr std::size_t first_read_bytes = 2048;
constexpr auto idle_limit = 60s;
constexpr auto transfer_limit = 600s;
/// Streams ask for their next event on a timer, since other processes change the file unannounced.
constexpr auto event_interval = 300ms;
/// By this a client tells a quiet stream from a dead tunnel, and a proxy keeps the stream open.
constexpr auto longest_silence = 5s;

bool is_loopback(const asio::ip::address& address) {
    if (address.is_v6() && address.to_v6().is_v4_mapped()) {
        return asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6()).is_loopback();
    }
    return address.is_loopback();
}

/// Without the empty line that ends it.
std::string head_of(int status, const Headers& headers, bool keep_alive) {
    std::string head = fmt::format("HTTP/1.1 {} {}\r\n{}", status,
                                   std::string(http::obsolete_reason(http::int_to_status(status))),
                                   keep_alive ? "" : "Connection: close\r\n");
    for (const auto& [name, value] : headers) {
        head += name + ": " + value + "\r\n";
    }
    return head;
}

class Session;

/// One thread does all the input and output. Handlers run on pools, writers apart from readers,
/// so that a read never queues behind a commit.
struct Server {
    Service& service;
    std::set<Session*> waiting;
    std::uint64_t changes = 0;
    asio::io_context io{1};
    /// Apart, because callers on loopback may read with no token.
    KeptResponses kept_for_loopback;
    KeptResponses kept_for_others;
    asio::thread_pool readers{4};
    asio::thread_pool writers{32};
};

class Session : public std::enable_shared_from_this<Session> {
public:
    Session(Server& server, tcp::socket socket)
        : server_(server), socket_(std::move(socket)), timer_(server.io) {
        ErrorCode gone;
        const tcp::endpoint peer = socket_.remote_endpoint(gone);
        on_loopback_ = !gone && is_loopback(peer.address());
    }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() = default;

    void await_request() {
        close_when_idle();
        buffer_.size() == 0 ? read_some() : read_header();
    }

    void wake() { timer_.cancel(); }

private:
    using Step = void (Session::*)();

    /// A completion handler that goes on with `next`, or ends the session on an error.
    std::function<void(ErrorCode, std::size_t)> then(Step next) {
        return [self = shared_from_this(), next](ErrorCode error, std::size_t) {
            self->timer_.cancel();
            if (!error) {
                (self.get()->*next)();
            } else if (error == http::error::body_limit) {
                self->refuse_body();
            } else if (error.category() == make_error_code(http::error::bad_method).category() &&
                       error != http::error::end_of_stream &&
                       error != http::error::partial_message) {
                self->respond(problem_response(400, "not an HTTP request that this server reads: " +
                                                        error.message()));
            }
        };
    }

    void close_after(std::chrono::seconds limit) {
        timer_.expires_after(limit);
        timer_.async_wait([weak = weak_from_this()](ErrorCode cancelled) {
            if (const auto self = weak.lock(); self && !cancelled) {
                ErrorCode ignored;
                std::ignore = self->socket_.close(ignored);
            }
        });
    }

    void close_when_idle() {
        idle_since_ = std::chrono::steady_clock::now();
        close_after(idle_limit);
    }

    KeptResponses& kept() {
        return on_loopback_ ? server_.kept_for_loopback : server_.kept_for_others;
    }

    [[nodiscard]] std::string_view unread() const {
        return {static_cast<const char*>(buffer_.data().data()), buffer_.size()};
    }

    void read_some() {
        socket_.async_read_some(buffer_.prepare(first_read_bytes),
                                [self = shared_from_this()](ErrorCode error, std::size_t count) {
                                    if (!error) {
                                        self->buffer_.commit(count);
                                        self->take_request(true);
                                    }
                                });
    }

    void take_request(bool may_wait) {
        const std::string* response = kept().find(unread());
        if (response == nullptr) {
            if (!may_wait || !kept().is_being_renewed(unread(), [self = shared_from_this()] {
                    self->take_request(false);
                })) {
                read_header();
            }
            return;
        }
        buffer_.clear();
        const ssize_t sent = ::send(socket_.native_handle(), response->data(), response->size(),
                                    MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent != std::ssize(*response)) {
            outgoing_ = response->substr(std::max<ssize_t>(sent, 0));
            send_outgoing(&Session::await_request);
            return;
        }
        // Setting the timer takes a system call, so it is not done for every request.
        if (std::chrono::steady_clock::now() - idle_since_ > 1s) {
            close_when_idle();
        }
        read_some();
    }

    void read_header() {
        first_read_ = unread();
        parser_ = std::make_unique<http::request_parser<http::string_body>>();
        parser_->header_limit(max_header_bytes);
        limit_body(max_body_bytes);
        http::async_read_header(socket_, buffer_, *parser_, then(&Session::admit));
    }

    void limit_body(std::uint64_t bytes) { parser_->body_limit(body_limit_ = bytes); }
    void refuse_body() {
        respond(problem_response(413, "the body is larger than " +
                                          bytes_text(static_cast<double>(body_limit_))));
    }

    void admit() {
        if (buffer_.size() > 0 || first_read_.find("\r\n\r\n") + 4 != first_read_.size()) {
            first_read_.clear(); // It is not this request, whole and alone.
        }
        const auto& header = parser_->get();
        request_ = {std::string(header.method_string()), std::string(header.target())};
        preferences_ = {std::string(header[http::field::accept_encoding]),
                        std::string(header[http::field::if_none_match])};
        writes_ = Service::writes(request_);
        limit_body(writes_ ? max_body_bytes : max_reader_body_bytes);
        const std::string authorization(header[http::field::authorization]);
        const bool bearer = lower_case(authorization).starts_with("bearer ");
        const Caller caller{bearer ? trim(authorization.substr(7)) : "", on_loopback_};
        if (auto refusal = server_.service.refusal(request_, caller)) {
            respond(std::move(*refusal));
        } else if (request_.method == "GET" && !parser_->is_done()) {
            respond(problem_response(400, "a GET request has no body"));
        } else if (parser_->content_length().value_or(0) > body_limit_) {
            refuse_body();
        } else if (lower_case(std::string(header[http::field::expect])) == "100-continue") {
            static constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";
            asio::async_write(socket_, asio::buffer(go_on), then(&Session::read_body));
        } else {
            read_body();
        }
    }

    void read_body() {
        if (parser_->is_done()) {
            begin_answer();
            return;
        }
        close_after(transfer_limit);
        http::async_read(socket_, buffer_, *parser_, then(&Session::begin_answer));
    }

    void begin_answer() {
        request_.body = std::move(parser_->get().body());
        wait_until_ = std::chrono::steady_clock::now() + server_.service.longest_wait();
        ask_service();
    }

    void ask_service() {
        asio::post(writes_ ? server_.writers : server_.readers,
                   [self = shared_from_this(), changes = server_.changes]() mutable {
                       Service::Answer answer = self->server_.service.answer(self->request_);
                       Headers headers = self->headers_for(answer.response);
                       asio::io_context& io = self->server_.io;
                       asio::post(io, [self = std::move(self), changes, answer = std::move(answer),
                                       headers = std::move(headers)]() mutable {
                           self->take_answer(std::move(answer), headers, changes);
                       });
                   });
    }

    Headers headers_for(Response& response) const {
        if (response.status >= 500) {
            spdlog::error("{} {}: {}", request_.method, request_.target, response.body);
        }
        return prepare_response(request_, preferences_, response);
    }

    void take_answer(Service::Answer answer, const Headers& headers, std::uint64_t changes_before) {
        if (answer.response.content_type == event_stream_type) {
            send_event(answer, headers);
            return;
        }
        if (!last_event_.empty()) {
            hang_up(); // A stream that has begun has no way to report a fault.
            return;
        }
        if (!answer.wants_to_wait || std::chrono::steady_clock::now() >= wait_until_) {
            respond(std::move(answer.response), headers, std::move(answer.freshness));
            return;
        }
        timer_.expires_at(server_.changes == changes_before ? wait_until_
                                                            : std::chrono::steady_clock::now());
        server_.waiting.insert(this);
        timer_.async_wait([self = shared_from_this()](ErrorCode) {
            self->server_.waiting.erase(self.get());
            // A job leased to an agent that has gone would be stuck until the lease ran out.
            if (!self->peer_has_left()) {
                self->ask_service();
            }
        });
    }

    /// The stream has no length, and ends with the connection.
    void send_event(const Service::Answer& answer, const Headers& headers) {
        outgoing_ = last_event_.empty() ? head_of(200, headers, false) + "\r\n" : "";
        const auto now = std::chrono::steady_clock::now();
        if (answer.response.body != last_event_) {
            last_event_ = answer.response.body;
            outgoing_ += last_event_;
        } else if (now - sent_at_ >= longest_silence) {
            outgoing_ = ": no change\n\n";
        }
        sent_at_ = outgoing_.empty() ? sent_at_ : now;
        close_after(idle_limit);
        asio::async_write(socket_, asio::buffer(outgoing_),
                          then(answer.wants_to_wait ? &Session::await_event : &Session::hang_up));
    }

    void await_event() {
        timer_.expires_after(event_interval);
        timer_.async_wait([self = shared_from_this()](ErrorCode) {
            if (!self->peer_has_left()) {
                self->ask_service();
            }
        });
    }

    bool peer_has_left() {
        char byte = 0;
        const ssize_t count = ::recv(socket_.native_handle(), &byte, 1, MSG_PEEK | MSG_DONTWAIT);
        return count == 0 || (count < 0 && errno != EAGAIN);
    }

    void respond(Response response) {
        const Headers headers = headers_for(response);
        respond(std::move(response), headers);
    }

    void respond(Response response, const Headers& headers, Freshness freshness = {}) {
        const bool keep_alive = parser_->is_done() && parser_->get().keep_alive();
        const std::string body = request_.method == "HEAD" ? "" : std::move(response.body);
        outgoing_ = head_of(response.status, headers, keep_alive);
        // The length of a 304 would be taken for that of the cached body.
        if (response.status != 304 && response.status != 204) {
            outgoing_ += fmt::format("Content-Length: {}\r\n", body.size());
        }
        outgoing_.append("\r\n").append(body);
        if (!first_read_.empty()) {
            kept().settle(std::exchange(first_read_, {}), outgoing_,
                          keep_alive ? std::move(freshness) : Freshness{});
        }
        send_outgoing(keep_alive ? &Session::await_request : &Session::hang_up);
    }

    void send_outgoing(Step next) {
        close_after(transfer_limit);
        asio::async_write(socket_, asio::buffer(outgoing_), then(next));
    }

    /// Closing with input unread would reset the connection, and the caller might never see why.
    void hang_up() {
        ErrorCode ignored;
        std::ignore = socket_.shutdown(tcp::socket::shutdown_send, ignored);
        close_after(2s);
        discard_input();
    }

    void discard_input() {
        socket_.async_read_some(buffer_.prepare(65536),
                                [self = shared_from_this()](ErrorCode error, std::size_t) {
                                    if (!error) {
                                        self->discard_input();
                                    }
                                });
    }

    Server& server_;
    tcp::socket socket_;
    asio::steady_timer timer_;
    boost::beast::flat_buffer buffer_;
    std::unique_ptr<http::request_parser<http::string_body>> parser_;
    Request request_;
    Preferences preferences_;
    bool on_loopback_ = false;
    bool writes_ = false;
    std::uint64_t body_limit_ = 0;
    /// The request's bytes, if its response can be kept under them.
    std::string first_read_;
    std::chrono::steady_clock::time_point idle_since_;
    std::chrono::steady_clock::time_point wait_until_;
    /// Empty until a stream has begun.
    std::string last_event_;
    std::string outgoing_;
    std::chrono::steady_clock::time_point sent_at_;
};

void accept_next(Server& server, tcp::acceptor& acceptor, asio::steady_timer& pause) {
    acceptor.async_accept([&](ErrorCode error, tcp::socket socket) {
        if (!error) {
            std::ignore = socket.set_option(tcp::no_delay(true), error);
            std::make_shared<Session>(server, std::move(socket))->await_request();
            accept_next(server, acceptor, pause);
            return;
        }
        // Most likely out of descriptors, which trying again at once would not mend.
        pause.expires_after(100ms);
        pause.async_wait([&](ErrorCode) { accept_next(server, acceptor, pause); });
    });
}

tcp::acceptor listen_on(asio::io_context& io, const std::string& listen) {
    const std::size_t colon = listen.rfind(':');
    const std::int64_t port =
        colon == std::string::npos ? -1 : parse_integer(listen.substr(colon + 1)).value_or(-1);
    std::string host = listen.substr(0, colon);
    std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
    if (port < 0 || port > 65535 || host.empty()) {
        throw InputError("--listen: \"" + listen + "\" is not HOST:PORT, such as 127.0.0.1:7878");
    }
    try {
        return {io, tcp::resolver(io).resolve(host, std::to_string(port)).begin()->endpoint()};
    } catch (const boost::system::system_error& error) {
        throw Error("cannot listen on " + listen + ": " + error.code().message());
    }
}

} // namespace

void serve_http(Service& service, const std::string& listen, const std::stop_token& stop,
                const std::function<void(const std::string& url, bool loopback_only)>& on_ready) {
    Server server{.service = service};
    tcp::acceptor acceptor = listen_on(server.io, listen);
    asio::steady_timer pause(server.io);
    accept_next(server, acceptor, pause);

    const asio::ip::address address = acceptor.local_endpoint().address();
    const std::string host = address.is_unspecified() ? asio::ip::host_name()
                             : address.is_v6()        ? "[" + address.to_string() + "]"
                                                      : address.to_string();
    on_ready(fmt::format("http://{}:{}", host, acceptor.local_endpoint().port()),
             is_loopback(address));

    service.on_jobs_changed([&server] {
        asio::post(server.io, [&server] {
            ++server.changes;
            for (Session* session : server.waiting) {
                session->wake();
            }
        });
    });
    const std::stop_callback on_stop(stop, [&server] { server.io.stop(); });
    server.io.run();
    service.on_jobs_changed(nullptr);
    server.writers.join();
    server.readers.join();
}

} // namespace crosstune
