// Sockets, timers and threads for the HTTP server.
#pragma once

#include "server/service/service.hpp"
#include "system/network/address.hpp"
#include "system/network/channel.hpp"

#include <chrono>
#include <functional>
#include <stop_token>

namespace crosstune::http {

/// An accepted connection, for the loop's thread only. Callbacks never run within the call.
class Link {
public:
    using Clock = std::chrono::steady_clock;
    struct State;

    explicit Link(std::shared_ptr<State> state) : state_(std::move(state)) {}

    [[nodiscard]] Channel& channel() const;
    /// Whether it comes over loopback from the user that this process runs as.
    [[nodiscard]] bool is_from_own_user() const;

    /// Sets the deadline for what is awaited from now on.
    void allow(Clock::duration time) const;
    /// Calls `next` once the socket is ready for what the channel wants, or the deadline has
    /// passed. If the channel has ended, it is never called.
    void await(Channel::State wanted, std::function<void(bool in_time)> next) const;

    void pause_until(Clock::time_point time, std::function<void()> next) const;
    /// Ends a pause early.
    void wake() const;

private:
    std::shared_ptr<State> state_;
};

/// One thread does all the input and output. Handlers run on a pool for each kind of request, so
/// that a look-up never queues behind a report or a commit.
class EventLoop {
public:
    EventLoop();
    EventLoop(const EventLoop&) = delete;
    EventLoop& operator=(const EventLoop&) = delete;
    ~EventLoop();

    /// Returns the port. Throws Error.
    int listen(const Address& address, std::function<void(Link)> on_accepted);
    /// Returns once `stop` is requested and the pools have finished.
    void run(const std::stop_token& stop);

    /// From any thread: runs `step` on the loop's.
    void post(std::function<void()> step);
    void post_to_pool(service::Service::Kind kind, std::function<void()> work);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace crosstune::http
