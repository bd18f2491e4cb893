#include "server/service/service.hpp"

#include "server/auth/admission.hpp"
#include "server/imports/summaries.hpp"
#include "server/queries/settings_files/summary_keeper.hpp"
#include "server/routes/http_headers.hpp"
#include "server/routes/memory.hpp"
#include "server/routes/route.hpp"
#include "server/scheduler/jobs.hpp"
#include "server/scheduler/sweeps/sweeps.hpp"
#include "server/service/http_limits.hpp"
#include "server/store/database/database_lock.hpp"
#include "server/store/tokens.hpp"
#include "server/upkeep/traffic.hpp"
#include "system/errors.hpp"

#include <algorithm>

namespace crosstune::service {
namespace {

using Mode = ServiceOptions::Mode;

struct Matched {
    const routes::Route* route = nullptr;
    std::string id;
    /// The methods that the path has.
    std::vector<std::string> methods;
};

Matched match_route(const Request& request) {
    static const auto patterns = [] {
        std::vector<std::pair<const routes::Route*, std::vector<std::string>>> all;
        for (const routes::Route& route : routes::all_routes()) {
            all.emplace_back(&route, split(route.path, '/'));
        }
        return all;
    }();
    const std::string_view path =
        std::string_view(request.target).substr(0, request.target.find('?'));
    for (const routes::Route& route : routes::all_routes()) {
        if (path == route.path && request.method == route.method &&
            path.find('{') == std::string_view::npos) {
            return {&route};
        }
    }
    const std::vector<std::string> parts = split(path, '/');
    Matched matched;
    for (const auto& [route, pattern] : patterns) {
        std::string id;
        const auto fits = [&id](const std::string& wanted, const std::string& part) {
            return wanted == "{id}" ? !(id = part).empty() : wanted == part;
        };
        if (std::ranges::equal(pattern, parts, fits)) {
            matched.methods.emplace_back(route->method);
            if (request.method == route->method) {
                return {route, id};
            }
        }
    }
    return matched;
}

/// Whether it changes the database, and so needs a token.
bool writes(const routes::Route& route) {
    return std::string_view(route.method) != "GET" && route.access > routes::Access::reader;
}

/// For the metrics, whose labels no caller may choose.
std::string route_name(const Matched& matched) {
    return matched.route == nullptr ? "none" : matched.route->name();
}

Response no_route(const Matched& matched) {
    return matched.methods.empty()
               ? routes::problem_response(404,
                                          "there is no such route; /v1/openapi.json lists them")
               : routes::problem_response(405, "this route takes " + join(matched.methods));
}

} // namespace

struct Service::State {
    explicit State(ServiceOptions given)
        : options(std::move(given)),
          lock(options.mode == Mode::reading
                   ? nullptr
                   : std::make_unique<store::DatabaseLock>(options.database,
                                                           options.mode == Mode::serving)),
          database(
              options.database,
              lock ? store::Connection::Mode::write : store::Connection::Mode::read,
              [this](store::Connection& db) { note_commit(db); }, imports::replace_dropped_bests),
          token_cache(database, options.mode == Mode::serving) {}

    State(const State&) = delete;
    State& operator=(const State&) = delete;

    ~State() {
        // The writer outlives the keeper, and may still have work that nobody waits for.
        const std::scoped_lock held(keeper_mutex);
        told_keeper = nullptr;
    }

    void note_commit(store::Connection& db) {
        const std::vector<std::string> kernels = memory.summaries.revisions.catch_up(db);
        const std::scoped_lock held(keeper_mutex);
        if (told_keeper != nullptr) {
            told_keeper->note_changed(kernels);
        }
    }

    [[nodiscard]] scheduler::Moment moment() const {
        return {options.clock_ms(), options.lease.count(), lock ? lock->holder() : 0};
    }

    store::Bearer bearer_of(const Caller& caller, const routes::Route& route) {
        return auth::admit(token_cache, route.access, caller.token,
                           options.open_reads || (caller.is_own_user && !options.closed_reads));
    }

    /// With `at_once`, it may give nothing.
    std::optional<Answer> run(const Request& request, const Matched& matched,
                              const store::Bearer& who, bool at_once = false);
    std::optional<Answer> run_for(const Request& request, const Matched& matched,
                                  const Caller& caller, bool at_once);
    void wake_agents();

    ServiceOptions options;
    std::unique_ptr<store::DatabaseLock> lock;
    routes::Memory memory;
    queries::SeriesTables tables;
    std::mutex keeper_mutex;
    queries::SummaryKeeper* told_keeper = nullptr;
    store::Database database;
    std::optional<queries::SummaryKeeper> keeper;
    auth::TokenCache token_cache;
    upkeep::Traffic traffic;
    /// Finding a login may ask a directory service, and only writes are recorded.
    store::Bearer user = lock ? auth::local_user() : store::Bearer{.is_admin = true};
    std::mutex mutex;
    std::condition_variable_any changed;
    std::uint64_t changes = 0;
    std::function<void()> listener;
};

std::optional<Service::Answer> Service::State::run(const Request& request, const Matched& matched,
                                                   const store::Bearer& who, bool at_once) {
    const std::size_t mark = request.target.find('?');
    routes::Call call{
        .database = database,
        .memory = memory,
        .tables = tables,
        .moment = moment(),
        .who = who,
        .id = matched.id,
        .query = mark == std::string::npos ? Query{} : parse_query(request.target.substr(mark + 1)),
        .body = request.body,
        .body_file = request.body_file,
        .dashboard = options.dashboard,
        .read_only = !lock,
        .traffic = &traffic};
    if (call.read_only && writes(*matched.route)) {
        throw Conflict("this server only reads its database; `crosstune serve` takes writes");
    }
    routes::check_query_keys(*matched.route, call.query);
    std::optional<Response> response =
        at_once ? matched.route->handle_at_once(call) : matched.route->handle(call);
    if (!response) {
        return std::nullopt;
    }
    if (call.tokens_changed) {
        token_cache.forget();
    }
    if (call.jobs_changed) {
        wake_agents();
    }
    if (call.results_changed && keeper) {
        keeper->settle();
    }
    // In the other modes, other processes write to the file unannounced.
    return Answer{std::move(*response), call.wants_to_wait,
                  options.mode == Mode::serving ? std::move(call.freshness) : store::Freshness{}};
}

std::optional<Service::Answer> Service::State::run_for(const Request& request,
                                                       const Matched& matched, const Caller& caller,
                                                       bool at_once) {
    const auto start = std::chrono::steady_clock::now();
    std::optional<Answer> result;
    try {
        // Taken first, so that it misses no revocation that the check does.
        store::Freshness admission = token_cache.freshness();
        result = run(request, matched, bearer_of(caller, *matched.route), at_once);
        if (!result) {
            return result;
        }
        result->admission = std::move(admission);
    } catch (...) {
        result = Answer{routes::fault_response()};
    }
    traffic.add(route_name(matched), result->response.status,
                std::chrono::steady_clock::now() - start);
    return result;
}

void Service::State::wake_agents() {
    const std::scoped_lock held(mutex);
    ++changes;
    changed.notify_all();
    if (listener) {
        listener();
    }
}

Service::Service(ServiceOptions options) : state_(std::make_unique<State>(std::move(options))) {
    if (!state_->lock) {
        return;
    }
    const bool serving = state_->options.mode == Mode::serving;
    if (serving) {
        // No agent is to blame for a heartbeat that could not be stored.
        state_->database.on_resume(
            [state = state_.get()](store::Connection& db, std::chrono::milliseconds stalled) {
                if (stalled > state->options.lease / 4) {
                    scheduler::extend_all_leases(db, state->moment());
                }
            });
    }
    try {
        state_->database.write([&](store::Connection& db) {
            scheduler::reap_dead_holders(
                db, [this](std::int64_t holder) { return state_->lock->is_alive(holder); });
            if (serving) {
                scheduler::extend_all_leases(db, state_->moment());
                store::ensure_admin_token(db, token_file());
            }
        });
    } catch (const StorageFull&) {
        // A server still has reads to answer.
        if (!serving) {
            throw;
        }
    }
    if (serving) {
        state_->keeper.emplace(state_->database, state_->memory.summaries);
        state_->memory.is_kept_up = true;
        const std::scoped_lock held(state_->keeper_mutex);
        state_->told_keeper = &*state_->keeper;
    }
}

Service::~Service() = default;

Service::Kind Service::kind_of(const Request& request) {
    using Urgency = routes::Route::Urgency;
    const routes::Route* route = match_route(request).route;
    return route == nullptr                       ? Kind::read
           : route->urgency == Urgency::look_up   ? Kind::look_up
           : route->urgency == Urgency::heartbeat ? Kind::heartbeat
           : writes(*route)                       ? Kind::write
                                                  : Kind::read;
}

std::uint64_t Service::body_limit(const Request& request) {
    const routes::Route* route = match_route(request).route;
    switch (route == nullptr ? routes::Access::anyone : route->access) {
    case routes::Access::submitter: return max_submission_bytes;
    case routes::Access::agent: return max_agent_body_bytes;
    case routes::Access::any_token:
    case routes::Access::admin: return max_other_body_bytes;
    default: return max_read_body_bytes;
    }
}

std::optional<Response> Service::refusal(const Request& request, const Caller& caller) {
    const Matched matched = match_route(request);
    Response response;
    try {
        if (matched.route != nullptr) {
            state_->bearer_of(caller, *matched.route);
            return std::nullopt;
        }
        response = no_route(matched);
    } catch (...) {
        response = routes::fault_response();
    }
    state_->traffic.add(route_name(matched), response.status, {});
    return response;
}

Service::Answer Service::answer(const Request& request, const Caller& caller) {
    const Matched matched = match_route(request);
    return matched.route == nullptr ? Answer{no_route(matched)}
                                    : *state_->run_for(request, matched, caller, false);
}

std::optional<Service::Answer> Service::answer_at_once(const Request& request,
                                                       const Caller& caller) {
    constexpr std::size_t longest_target = 1024;
    if (!state_->keeper || request.method != "GET" || request.target.size() > longest_target) {
        return std::nullopt;
    }
    const Matched matched = match_route(request);
    return matched.route == nullptr || matched.route->handle_at_once == nullptr
               ? std::nullopt
               : state_->run_for(request, matched, caller, true);
}

Service::Answer Service::answer(const Request& request) {
    const Matched matched = match_route(request);
    try {
        return matched.route == nullptr ? Answer{no_route(matched)}
                                        : *state_->run(request, matched, state_->user);
    } catch (...) {
        return {routes::fault_response()};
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

} // namespace crosstune::service
