#pragma once

#include "schema/bundle.hpp"
#include "schema/measurement.hpp"
#include "schema/protocol/transport.hpp"
#include "server/store/revisions.hpp"
#include "system/dates.hpp"

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>

namespace crosstune::service {

struct ServiceOptions {
    enum class Mode : std::uint8_t {
        /// Never writes, so it may run beside anything.
        reading,
        /// Inside a command, beside other such commands.
        embedded,
        /// Alone on the file, behind HTTP.
        serving,
    };

    std::filesystem::path database;
    Mode mode = Mode::reading;
    std::chrono::milliseconds lease = std::chrono::seconds(20);
    /// Lets everyone read without a token.
    bool open_reads = false;
    /// Makes the server's own user, too, need a token to read.
    bool closed_reads = false;
    std::function<std::int64_t()> clock_ms = now_ms;
    /// `index.html` and the files that it loads from `assets/`.
    Files dashboard;
};

/// What is known of who sent a request over HTTP, before a token is checked.
struct Caller {
    std::string token;
    /// The user that the server runs as, on loopback.
    bool is_own_user = false;
};

/// All the routes, on one database. As a Transport it serves its own process, which needs no token.
class Service : public Transport {
public:
    explicit Service(ServiceOptions options);
    ~Service() override;

    struct Answer {
        Response response;
        /// A long poll: ask again when jobs change, and send `response` after `longest_wait`.
        /// If `response` is a server-sent event: send it, and ask again for the next.
        bool wants_to_wait = false;
        /// While it holds, the same request gets the same response.
        store::Freshness freshness;
        /// While it holds, no token has been revoked.
        store::Freshness admission;
    };

    /// Requests of one kind never wait for those of another.
    enum class Kind : std::uint8_t { look_up, heartbeat, read, write };
    [[nodiscard]] static Kind kind_of(const Request& request);
    /// The most that its route takes as a body.
    [[nodiscard]] static std::uint64_t body_limit(const Request& request);

    /// The response that turns the caller away, if there is one. It needs no body.
    std::optional<Response> refusal(const Request& request, const Caller& caller);
    /// Checks the caller each time, so a revoked token ends a long poll or a stream.
    Answer answer(const Request& request, const Caller& caller);
    /// The same, if that takes only microseconds and no wait.
    std::optional<Answer> answer_at_once(const Request& request, const Caller& caller);
    /// For the user of this process, who may do anything.
    Answer answer(const Request& request);
    Response send(const Request& request, const std::stop_token& stop) override;

    /// `listener` is called, on any thread, whenever a job may have become free.
    void on_jobs_changed(std::function<void()> listener);
    [[nodiscard]] std::chrono::milliseconds longest_wait() const;

    /// Records the URL for commands that are refused the file.
    void announce(const std::string& url);
    [[nodiscard]] std::filesystem::path token_file() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace crosstune::service
