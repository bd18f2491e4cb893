// What a route is, and what its handler is given.
#pragma once

#include "schema/bundle.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/transport.hpp"
#include "server/queries/measurement_pages.hpp"
#include "server/scheduler/moment.hpp"
#include "server/store/audit.hpp"
#include "server/store/database/database.hpp"
#include "server/store/revisions.hpp"
#include "server/upkeep/traffic.hpp"
#include "tuner/figures/figures.hpp"

namespace crosstune::routes {

struct Memory;

/// Who may call a route.
enum class Access : std::uint8_t {
    anyone,
    /// Any token. The server's own user needs none on loopback, nor anyone if the operator says so.
    reader,
    /// A token of any role.
    any_token,
    /// These three need a token of that role, or an admin's.
    submitter,
    agent,
    admin,
};

/// One request, as its handler sees it.
struct Call {
    store::Database& database;
    Memory& memory;
    queries::SeriesTables& tables;
    scheduler::Moment moment;
    const store::Bearer& who;
    /// What stood for the `{...}` in the route's path.
    std::string id;
    Query query;
    const std::string& body;
    /// Set only by callers in this process; see Request.
    const std::string& body_file;
    /// Empty if this build has none.
    const Files& dashboard;
    bool read_only = false;
    /// What has come over HTTP.
    const upkeep::Traffic* traffic = nullptr;
    /// The handler sets it if a job may have become free to lease.
    bool jobs_changed = false;
    /// The handler sets it if its response must wait until fall-backs follow what it has changed.
    bool results_changed = false;
    /// The handler sets it if it has made or revoked a token.
    bool tokens_changed = false;
    /// The handler sets it to be called again when jobs change, and not to answer yet.
    /// With an `event_response`, it asks for the stream to go on.
    bool wants_to_wait = false;
    /// The handler sets it if the same request gets the same response for as long as this holds.
    store::Freshness freshness;

    /// Throws InputError if it is absent.
    [[nodiscard]] std::string required(const std::string& name) const;
    [[nodiscard]] std::string optional(const std::string& name) const;
    [[nodiscard]] std::vector<std::string> list(const std::string& name,
                                                char separator = ',') const;
    /// Throws InputError if it is given and is not a whole number in the range.
    [[nodiscard]] std::optional<std::int64_t> integer(const std::string& name, std::int64_t lowest,
                                                      std::int64_t highest) const;

    /// `parse(text)` of a value, if it is given, with its name in front of any refusal.
    template <class Parse>
    auto parsed(const std::string& name, Parse parse) const
        -> std::optional<decltype(parse(name))> {
        try {
            const std::string text = optional(name);
            return text.empty() ? std::nullopt : std::optional(parse(text));
        } catch (const InputError& error) {
            throw InputError(name + ": " + error.what());
        }
    }

    /// These return what `work(connection, arguments...)` does.
    auto read(auto work, const auto&... arguments) {
        decltype(work(std::declval<store::Connection&>(), arguments...)) result;
        database.read([&](store::Connection& db) { result = work(db, arguments...); });
        return result;
    }
    auto write(auto work, const auto&... arguments) {
        decltype(work(std::declval<store::Connection&>(), arguments...)) result;
        database.write([&](store::Connection& db) { result = work(db, arguments...); });
        return result;
    }

    /// These respond with it.
    Response read_json(auto work, const auto&... arguments) {
        return {.body = encode(read(work, arguments...))};
    }
    Response write_json(auto work, const auto&... arguments) {
        return {.body = encode(write(work, arguments...))};
    }

    /// Enters what the caller did in the audit log.
    void record(store::Connection& db, const std::string& action) const {
        store::record_action(db, who, moment.now_ms, action);
    }
};

/// By the query's `kernel`, `problem` and `platforms`.
queries::Selection selection_of(store::Connection& db, const Call& call);

/// By the query's `status` and `where`. Throws InputError.
queries::MeasurementFilter filter_of(const Call& call);

/// Whether the query's `format` asks for a figure. Throws InputError.
bool wants_figure(const Call& call);
Response figure_response(const figures::Figure& figure);

/// The query's `threshold`, or the usual one. Throws InputError.
double threshold_of(const Call& call);

/// One server-sent event, whose `data` is one line. Over HTTP the handler is called again and
/// again, and each event that differs from the one before is sent.
Response event_response(const std::string& name, const std::string& data);

struct Route {
    const char* method;
    const char* path;
    Access access;
    Response (*handle)(Call&);
    /// Set if its requests are short, and must not queue behind those of other routes.
    enum class Urgency : std::uint8_t { none, look_up, heartbeat } urgency = Urgency::none;
    /// If set, it is tried first, on a thread that must not wait for anything.
    std::optional<Response> (*handle_at_once)(Call&) = nullptr;

    /// `GET /v1/sweeps/{id}`
    [[nodiscard]] std::string name() const { return std::string(method) + " " + path; }
};

/// Throws InputError for a key that openapi.json does not give the route. Passing over a misspelt
/// one would answer another question than was asked.
void check_query_keys(const Route& route, const Query& query);

std::vector<Route> look_up_routes();
std::vector<Route> result_routes();
std::vector<Route> portability_routes();
std::vector<Route> exchange_routes();
std::vector<Route> sweep_routes();
std::vector<Route> fleet_routes();
std::vector<Route> agent_routes();
std::vector<Route> node_kind_routes();
std::vector<Route> token_routes();
std::vector<Route> upkeep_routes();
std::vector<Route> operation_routes();
const std::vector<Route>& all_routes();

} // namespace crosstune::routes
