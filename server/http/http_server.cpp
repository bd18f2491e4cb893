#include "server/http/http_server.hpp"

#include "server/http/event_loop.hpp"
#include "server/http/http_reader.hpp"
#include "server/http/response_cache.hpp"
#include "system/errors.hpp"

#include <spdlog/spdlog.h>

#include <set>
#include <utility>

namespace crosstune::http {
namespace {

using Clock = Link::Clock;
using namespace std::chrono_literals;

/// Streams ask for their next event on a timer, since other processes change the file unannounced.
constexpr auto event_interval = 300ms;

/// Empties it, and frees what a large request or response has made it take.
void release(std::string& bytes) {
    bytes.clear();
    if (bytes.capacity() > 2048) {
        bytes.shrink_to_fit();
    }
}

class Session;

struct Server {
    service::Service& service;
    const HttpOptions& options;
    std::int64_t connections = 0;
    std::set<Session*> waiting;
    std::uint64_t changes = 0;
    /// Every read goes through it, so that a connection that waits holds no buffer.
    std::vector<char> scratch = std::vector<char>(64 << 10);
    EventLoop loop;
    /// Apart, because the server's own user may read with no token.
    ResponseCache cache_for_own_user;
    ResponseCache cache_for_others;
};

/// One connection. It lives for as long as a step of it is awaited, and only one is at a time.
class Session : public std::enable_shared_from_this<Session> {
public:
    Session(Server& server, Link link)
        : server_(server), limits_(server.options.limits), link_(std::move(link)),
          channel_(link_.channel()), is_surplus_(++server.connections > limits_.connections),
          caller_{.is_own_user = link_.is_from_own_user()} {}
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() { --server_.connections; }

    void start() {
        if (server_.options.hosts.certificate) {
            link_.allow(limits_.header_time);
            await(Channel::State::wants_input, &Session::start_tls);
        } else {
            accept();
        }
    }

    void wake() const {
        if (!is_resting_) {
            link_.wake();
        }
    }

private:
    using Step = void (Session::*)();

    void await(Channel::State wanted, Step next) {
        link_.await(wanted, [self = shared_from_this(), next](bool in_time) {
            (self.get()->*(in_time ? next : &Session::time_out))();
        });
    }

    void allow_transfer() {
        link_.allow(std::min<Clock::duration>(limits_.idle_time, transfer_ends_ - Clock::now()));
    }

    void time_out() {
        if (reader_) {
            refuse(routes::problem_response(408, reader_->has_head()
                                                     ? "the body came too slowly"
                                                     : "the headers came too slowly"));
        }
    }

    void receive(Step next) {
        next_ = next;
        await(Channel::State::wants_input, &Session::read_now);
    }

    void read_now() {
        const Channel::Step step = channel_.read(server_.scratch);
        if (step.state == Channel::State::done) {
            input_.append(server_.scratch.data(), step.bytes);
            (this->*next_)();
        } else {
            await(step.state, &Session::read_now);
        }
    }

    void send_output(Step next) {
        next_ = next;
        sent_ = 0;
        transfer_ends_ = Clock::now() + service::transfer_limit;
        write_now();
    }

    void write_now() {
        const Channel::Step step = channel_.write(std::string_view(output_).substr(sent_));
        if (step.state == Channel::State::done) {
            release(output_);
            (this->*next_)();
        } else {
            sent_ += step.bytes;
            allow_transfer();
            await(step.state, &Session::write_now);
        }
    }

    void start_tls() {
        if (!channel_.is_offered_tls()) {
            refuse(
                routes::problem_response(403, "this server speaks only TLS; use its https:// URL"));
            return;
        }
        try {
            server_.options.hosts.certificate->serve(channel_);
        } catch (const Error& error) {
            spdlog::error("{}", error.what());
            return;
        }
        shake_hands();
    }

    void shake_hands() {
        const Channel::State state = channel_.shake_hands().state;
        state == Channel::State::done ? accept() : await(state, &Session::shake_hands);
    }

    void accept() {
        is_surplus_ ? refuse(routes::problem_response(
                          429, fmt::format("the server has its {} connections; try again soon",
                                           limits_.connections)))
                    : await_request();
    }

    void await_request() {
        if (input_.empty()) {
            release(input_);
            link_.allow(limits_.idle_time);
            receive(&Session::take_request);
        } else {
            // Not at once, or a long row of requests would keep the others waiting.
            server_.loop.post([self = shared_from_this()] { self->begin_request(); });
        }
    }

    ResponseCache& cache() {
        return caller_.is_own_user ? server_.cache_for_own_user : server_.cache_for_others;
    }

    void take_request() {
        if (!repeat_response() && !cache().is_being_renewed(input_, [self = shared_from_this()] {
                if (!self->repeat_response()) {
                    self->begin_request();
                }
            })) {
            begin_request();
        }
    }

    bool repeat_response() {
        const std::string* response = cache().find(input_);
        if (response != nullptr) {
            input_.clear();
            output_ = *response;
            send_output(&Session::await_request);
        }
        return response != nullptr;
    }

    void begin_request() {
        // Only a request that came whole and alone can have its response cached.
        if (input_.size() >= 4 && input_.find("\r\n\r\n") == input_.size() - 4) {
            request_bytes_ = input_;
        }
        reader_ = std::make_unique<RequestReader>();
        link_.allow(limits_.header_time);
        read_head();
    }

    void read_head() {
        if (auto fault = reader_->take(input_)) {
            refuse(std::move(*fault));
        } else if (reader_->has_head()) {
            admit();
        } else {
            receive(&Session::read_head);
        }
    }

    void admit() {
        head_ = reader_->head();
        request_ = {std::move(head_.method), std::move(head_.target)};
        caller_.token = std::move(head_.token);
        if (auto refusal = refusal_of_head()) {
            refuse(std::move(*refusal));
            return;
        }
        if (!reader_->is_done()) {
            request_bytes_.clear();
            output_ = head_.expects_continue ? "HTTP/1.1 100 Continue\r\n\r\n" : "";
        }
        send_output(&Session::read_body);
    }

    std::optional<Response> refusal_of_head() {
        if (const auto refusal = server_.options.hosts.refusal(head_.host, head_.origin)) {
            return routes::problem_response(403, *refusal);
        }
        std::optional<Response> refusal = server_.service.refusal(request_, caller_);
        if (refusal || reader_->is_done()) {
            return refusal;
        }
        return request_.method == "GET"
                   ? routes::problem_response(400, "a GET request has no body")
                   : reader_->limit_body(service::Service::body_limit(request_));
    }

    void read_body() {
        if (auto fault =
                reader_->is_done() || input_.empty() ? std::nullopt : reader_->take(input_)) {
            refuse(std::move(*fault));
        } else if (!reader_->is_done()) {
            allow_transfer();
            receive(&Session::read_body);
        } else {
            request_.body = reader_->release_body();
            reader_.reset();
            input_.shrink_to_fit();
            if (auto answer = server_.service.answer_at_once(request_, caller_)) {
                // Most look-ups are never repeated, and keeping them would cost more than they do.
                if (!cache().has_seen(request_bytes_)) {
                    answer->freshness = {};
                }
                const routes::Headers headers = headers_for(answer->response);
                respond(std::move(*answer), headers);
                return;
            }
            wait_until_ = Clock::now() + server_.service.longest_wait();
            ask_service();
        }
    }

    void ask_service() {
        EventLoop& loop = server_.loop;
        loop.post_to_pool(service::Service::kind_of(request_),
                          [&loop, self = shared_from_this(), changes = server_.changes]() mutable {
                              service::Service::Answer answer =
                                  self->server_.service.answer(self->request_, self->caller_);
                              routes::Headers headers = self->headers_for(answer.response);
                              loop.post([self = std::move(self), changes,
                                         answer = std::move(answer),
                                         headers = std::move(headers)]() mutable {
                                  self->take_answer(std::move(answer), headers, changes);
                              });
                          });
    }

    routes::Headers headers_for(Response& response) const {
        // A full disk is logged once, by the store.
        if (response.status >= 500 && response.status != 507) {
            spdlog::error("{} {}: {}", request_.method, request_.target, response.body);
        }
        return routes::prepare_response(request_, head_.preferences, response);
    }

    void take_answer(service::Service::Answer answer, const routes::Headers& headers,
                     std::uint64_t changes_before) {
        if (answer.response.content_type == routes::event_stream_type) {
            output_ = events_.next(answer.response.body, headers);
            send_output(answer.wants_to_wait ? &Session::await_event : &Session::hang_up);
        } else if (events_.has_begun()) {
            hang_up(); // A stream that has begun has no way to report a fault.
        } else if (!answer.wants_to_wait || Clock::now() >= wait_until_) {
            respond(std::move(answer), headers);
        } else {
            await_change(server_.changes == changes_before ? wait_until_ : Clock::now());
        }
    }

    /// The more long polls wait, the longer each rests between its looks. Otherwise a few busy
    /// agents would keep a thousand idle ones asking.
    void await_change(Clock::time_point latest) {
        server_.waiting.insert(this);
        const Clock::time_point rested = Clock::now() + 1ms * server_.waiting.size();
        is_resting_ = false;
        link_.pause_until(latest, [self = shared_from_this(), rested] {
            self->is_resting_ = true;
            self->ask_again_at(std::min(rested, self->wait_until_));
        });
    }

    void await_event() { ask_again_at(Clock::now() + event_interval); }

    void ask_again_at(Clock::time_point time) {
        link_.pause_until(time, [self = shared_from_this()] {
            self->server_.waiting.erase(self.get());
            // A job leased to an agent that has gone would be stuck until the lease ran out.
            if (!self->channel_.peer_has_left()) {
                self->ask_service();
            }
        });
    }

    /// For a request that no route has seen. If part of it is unread, the connection ends.
    void refuse(Response response) {
        head_.keeps_alive = head_.keeps_alive && reader_ && reader_->is_done();
        reader_.reset();
        const routes::Headers headers = headers_for(response);
        respond({std::move(response)}, headers);
    }

    void respond(service::Service::Answer answer, const routes::Headers& headers) {
        const bool keep_alive = std::exchange(head_, {}).keeps_alive;
        if (request_.method == "HEAD") {
            answer.response.body.clear();
        }
        // Assigning would leave the strings their memory.
        std::ignore = std::exchange(request_, {});
        output_ = routes::response_text(answer.response, headers, keep_alive);
        if (!request_bytes_.empty()) {
            cache().store(std::exchange(request_bytes_, {}), output_,
                          keep_alive ? std::move(answer.freshness) : store::Freshness{},
                          std::move(answer.admission));
        }
        send_output(keep_alive ? &Session::await_request : &Session::hang_up);
    }

    /// Closing with input unread would reset the connection, and the caller might never see why.
    void hang_up() {
        channel_.finish();
        link_.allow(2s);
        discard_input();
    }

    void discard_input() {
        input_.clear();
        receive(&Session::discard_input);
    }

    Server& server_;
    const service::HttpLimits& limits_;
    Link link_;
    Channel& channel_;
    /// It came when the server had all the connections that it takes.
    bool is_surplus_;
    bool is_resting_ = false;
    Clock::time_point transfer_ends_;
    Clock::time_point wait_until_;
    /// What follows the read or the write that is under way.
    Step next_ = nullptr;
    std::string input_;
    std::string output_;
    std::size_t sent_ = 0;
    /// There while a request is arriving.
    std::unique_ptr<RequestReader> reader_;
    RequestHead head_;
    Request request_;
    /// Set if its response can be cached under them.
    std::string request_bytes_;
    service::Caller caller_;
    routes::EventStream events_;
};

} // namespace

void serve_http(service::Service& service, const HttpOptions& options, const std::stop_token& stop,
                const std::function<void(int port)>& on_ready) {
    Server server{.service = service, .options = options};
    on_ready(server.loop.listen(options.listen, [&server](Link link) {
        if (server.connections < server.options.limits.connections + service::max_surplus) {
            std::make_shared<Session>(server, std::move(link))->start();
        }
    }));
    service.on_jobs_changed([&server] {
        server.loop.post([&server] {
            ++server.changes;
            for (Session* session : server.waiting) {
                session->wake();
            }
        });
    });
    server.loop.run(stop);
    service.on_jobs_changed(nullptr);
}

} // namespace crosstune::http
