#include "server/service.hpp"

#include "schema/refusals.hpp"
#include "schema/wire.hpp"
#include "server/routes/look_up.hpp"
#include "server/scheduler/leases.hpp"
#include "server/scheduler/sweeps.hpp"
#include "server/store/database_lock.hpp"
#include "server/store/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune {
namespace {

using Mode = ServiceOptions::Mode;

struct Matched {
    const Route* route = nullptr;
    std::string id;
    /// The methods that the path has.
    std::vector<std::string> methods;
};

Matched match_route(const Request& request) {
    const std::vector<std::string> parts =
        split(request.target.substr(0, request.target.find('?')), '/');
    Matched matched;
    for (const Route& route : all_routes()) {
        std::string id;
        const auto fits = [&id](const std::string& pattern, const std::string& part) {
            return pattern == "{id}" ? !(id = part).empty() : pattern == part;
        };
        if (std::ranges::equal(split(route.path, '/'), parts, fits)) {
            matched.methods.emplace_back(route.method);
            if (request.method == route.method) {
                return {&route, id};
            }
        }
    }
    return matched;
}

} // namespace

Response problem_response(int status, const std::string& detail) {
    static const std::map<int, std::string> titles{{400, "Bad Request"},
                                                   {401, "Unauthorized"},
                                                   {404, "Not Found"},
                                                   {405, "Method Not Allowed"},
                                                   {409, "Conflict"},
                                                   {413, "Content Too Large"},
                                                   {403, "Forbidden"},
                                                   {507, "Insufficient Storage"},
                                                   {500, "Internal Server Error"},
                                                   {503, "Service Unavailable"}};
    return {status,
            encode(ErrorReport{.title = titles.at(status), .status = status, .detail = detail}),
            "application/problem+json"};
}

Response fault_response() {
    try {
        throw;
    } catch (const InputError& error) {
        return problem_response(400, error.what());
    } catch (const Forbidden& error) {
        return problem_response(403, error.what());
    } catch (const Unauthorized& error) {
        return problem_response(401, error.what());
    } catch (const NotFound& error) {
        return problem_response(404, error.what());
    } catch (const Conflict& error) {
        return problem_response(409, error.what());
    } catch (const StorageFull& error) {
        return problem_response(507, error.what());
    } catch (const Unavailable& error) {
        return problem_response(503, error.what());
    } catch (const std::exception& error) {
        return problem_response(500, error.what());
    }
}

struct Service::State {
    explicit State(ServiceOptions given)
        : options(std::move(given)),
          lock(options.mode == Mode::reading
                   ? nullptr
                   : std::make_unique<DatabaseLock>(options.database,
                                                    options.mode == Mode::serving)),
          database(options.database, lock ? Connection::Mode::write : Connection::Mode::read,
                   [this](Connection& db) { memory.revisions.catch_up(db); }) {}

    [[nodiscard]] Moment moment() const {
        return {options.clock_ms(), options.lease.count(), lock ? lock->holder() : 0};
    }

    ServiceOptions options;
    std::unique_ptr<DatabaseLock> lock;
    LookUpMemory memory;
    Database database;
    std::mutex mutex;
    std::condition_variable_any changed;
    std::uint64_t changes = 0;
    std::function<void()> listener;
};

Service::Service(ServiceOptions options) : state_(std::make_unique<State>(std::move(options))) {
    if (!state_->lock) {
        return;
    }
    state_->database.write([this](Connection& db) {
        reap_dead_holders(db,
                          [this](std::int64_t holder) { return state_->lock->is_alive(holder); });
        if (state_->options.mode == Mode::serving) {
            extend_all_leases(db, state_->moment());
            ensure_admin_token(db, token_file());
        }
    });
}

Service::~Service() = default;

bool Service::writes(const Request& request) {
    const Route* route = request.method == "GET" ? nullptr : match_route(request).route;
    return route != nullptr && route->access > Access::reader;
}

std::optional<Response> Service::refusal(const Request& request, const Caller& caller) {
    const Matched matched = match_route(request);
    if (matched.route == nullptr) {
        return answer(request).response;
    }
    const Access access = matched.route->access;
    bool allowed = access == Access::anyone ||
                   (access == Access::reader && (caller.on_loopback || state_->options.open_reads));
    try {
        if (!allowed) {
            state_->database.read(
                [&](Connection& db) { allowed = is_valid_token(db, caller.token); });
        }
    } catch (...) {
        return fault_response();
    }
    if (allowed) {
        return std::nullopt;
    }
    return problem_response(
        401, fmt::format("{}; set CROSSTUNE_TOKEN to the content of the server's FILE.token, "
                         "or send it as Authorization: Bearer",
                         caller.token.empty() ? "this needs a token" : "the token is not valid"));
}

Service::Answer Service::answer(const Request& request) {
    const Matched matched = match_route(request);
    if (matched.route == nullptr) {
        return {matched.methods.empty()
                    ? problem_response(404, "there is no such route; /v1/openapi.json lists them")
                    : problem_response(405, "this route takes " + join(matched.methods))};
    }
    try {
        const std::size_t mark = request.target.find('?');
        const Bearer who{.name = "admin", .is_admin = true};
        Call call{.database = state_->database,
                  .memory = state_->memory,
                  .moment = state_->moment(),
                  .who = who,
                  .id = matched.id,
                  .query = mark == std::string::npos ? Query{}
                                                     : parse_query(request.target.substr(mark + 1)),
                  .body = request.body,
                  .body_file = request.body_file,
                  .dashboard = state_->options.dashboard,
                  .read_only = !state_->lock};
        if (call.read_only && writes(request)) {
            throw Conflict("this server only reads its database; `crosstune serve` takes writes");
        }
        Response response = matched.route->handle(call);
        if (call.jobs_changed) {
            const std::scoped_lock lock(state_->mutex);
            ++state_->changes;
            state_->changed.notify_all();
            if (state_->listener) {
                state_->listener();
            }
        }
        // In the other modes, other processes write to the file unannounced.
        return {std::move(response), call.wants_to_wait,
                state_->options.mode == Mode::serving ? call.freshness : Freshness{}};
    } catch (...) {
        return {fault_response()};
    }
}

Response Service::send(const Request& request, const std::stop_token& stop) {
    std::unique_lock lock(state_->mutex);
    const std::uint64_t seen = state_->changes;
    lock.unlock();
    Answer result = answer(request);
    if (result.wants_to_wait) {
        // Other commands on the file change jobs without a signal, so the wait is short.
        lock.lock();
        state_->changed.wait_for(lock, stop, std::chrono::milliseconds(250),
                                 [&] { return state_->changes != seen; });
    }
    return std::move(result.response);
}

void Service::on_jobs_changed(std::function<void()> listener) {
    const std::scoped_lock lock(state_->mutex);
    state_->listener = std::move(listener);
}

std::chrono::milliseconds Service::longest_wait() const {
    return std::min<std::chrono::milliseconds>(state_->options.lease / 4, std::chrono::seconds(20));
}

void Service::announce(const std::string& url) { state_->lock->announce(url); }

std::filesystem::path Service::token_file() const {
    return state_->options.database.string() + ".token";
}

} // namespace crosstune
