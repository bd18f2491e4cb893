// The server's only use of Asio, which is slow to compile.
#include "server/http/event_loop.hpp"

#include "system/errors.hpp"
#include "system/network/socket_owner.hpp"
#include "system/processes/cores.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <unistd.h>

#include <utility>

namespace crosstune::http {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

struct Link::State : std::enable_shared_from_this<State> {
    State(asio::io_context& io, tcp::socket accepted)
        : socket(std::move(accepted)), channel(socket.native_handle()), watchdog(io), pause(io) {}

    void watch() {
        is_watched = true;
        watchdog.expires_at(deadline);
        watchdog.async_wait([weak = weak_from_this()](ErrorCode moved) {
            if (const auto self = weak.lock(); self && !moved) {
                self->check_deadline();
            }
        });
    }

    void check_deadline() {
        if (Clock::now() < deadline) {
            watch();
            return;
        }
        is_watched = false;
        is_late = true;
        ErrorCode ignored;
        std::ignore = socket.cancel(ignored);
    }

    tcp::socket socket;
    Channel channel;
    asio::steady_timer watchdog;
    asio::steady_timer pause;
    Clock::time_point deadline;
    bool is_watched = false;
    bool is_late = false;
};

Channel& Link::channel() const { return state_->channel; }

bool Link::is_from_own_user() const {
    ErrorCode gone;
    const tcp::endpoint peer = state_->socket.remote_endpoint(gone);
    return !gone && is_loopback(peer.address().to_string()) &&
           owner_of_peer(state_->socket.native_handle()) == ::geteuid();
}

void Link::allow(Clock::duration time) const {
    state_->deadline = Clock::now() + time;
    state_->is_late = false;
    // Moving the timer takes a system call, so where it can, it is left to ring early.
    if (!state_->is_watched || state_->deadline < state_->watchdog.expiry()) {
        state_->watch();
    }
}

void Link::await(Channel::State wanted, std::function<void(bool in_time)> next) const {
    if (wanted == Channel::State::ended) {
        return;
    }
    state_->socket.async_wait(wanted == Channel::State::wants_room ? tcp::socket::wait_write
                                                                   : tcp::socket::wait_read,
                              [state = state_, next = std::move(next)](ErrorCode error) {
                                  if (state->is_late || !error) {
                                      next(!state->is_late);
                                  }
                              });
}

void Link::pause_until(Clock::time_point time, std::function<void()> next) const {
    state_->pause.expires_at(time);
    state_->pause.async_wait([next = std::move(next)](ErrorCode) { next(); });
}

void Link::wake() const { state_->pause.cancel(); }

struct EventLoop::State {
    void accept_next() {
        acceptor.async_accept([this](ErrorCode error, tcp::socket socket) {
            if (error) {
                // Most likely out of descriptors, which trying again at once would not mend.
                pause.expires_after(std::chrono::milliseconds(100));
                pause.async_wait([this](ErrorCode) { accept_next(); });
                return;
            }
            std::ignore = socket.set_option(tcp::no_delay(true), error);
            std::ignore = socket.non_blocking(true, error);
            if (!error) {
                on_accepted(Link(std::make_shared<Link::State>(io, std::move(socket))));
            }
            accept_next();
        });
    }

    asio::io_context io{1};
    tcp::acceptor acceptor{io};
    asio::steady_timer pause{io};
    std::function<void(Link)> on_accepted;
    asio::thread_pool look_ups{4};
    asio::thread_pool heartbeats{1};
    asio::thread_pool readers{4};
    /// Each waits for its commit, so their number is the most that can share one.
    asio::thread_pool writers{96};
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}

EventLoop::~EventLoop() = default;

int EventLoop::listen(const Address& address, std::function<void(Link)> on_accepted) {
    const int port = address.port.value_or(0);
    try {
        const auto found = tcp::resolver(state_->io).resolve(address.host, std::to_string(port));
        state_->acceptor = tcp::acceptor(state_->io, found.begin()->endpoint());
    } catch (const boost::system::system_error& error) {
        throw Error("cannot listen on " + address_text(address.host, port) + ": " +
                    error.code().message());
    }
    state_->on_accepted = std::move(on_accepted);
    state_->accept_next();
    return state_->acceptor.local_endpoint().port();
}

void EventLoop::run(const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { state_->io.stop(); });
    state_->io.run();
    state_->writers.join();
    state_->readers.join();
    state_->heartbeats.join();
    state_->look_ups.join();
}

void EventLoop::post(std::function<void()> step) { asio::post(state_->io, std::move(step)); }

void EventLoop::post_to_pool(service::Service::Kind kind, std::function<void()> work) {
    using Kind = service::Service::Kind;
    asio::thread_pool& pool = kind == Kind::look_up     ? state_->look_ups
                              : kind == Kind::heartbeat ? state_->heartbeats
                              : kind == Kind::read      ? state_->readers
                                                        : state_->writers;
    asio::post(pool, [kind, work = std::move(work)]() mutable {
        // Neither reports nor the many threads that wait for the store's one may take its core.
        if (thread_local bool is_set = false;
            !std::exchange(is_set, true) && (kind == Kind::read || kind == Kind::write)) {
            lower_thread_priority(5);
        }
        work();
    });
}

} // namespace crosstune::http
