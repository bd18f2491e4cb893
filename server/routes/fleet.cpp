#include "server/queries/fleet.hpp"
#include "server/routes/route.hpp"

namespace crosstune::routes {
namespace {

Response agents(Call& call) {
    return call.read_json(
        [&](store::Connection& db) { return queries::live_agents(db, call.moment.now_ms); });
}

Response queue(Call& call) {
    return call.read_json(
        [&](store::Connection& db) { return queries::open_jobs(db, call.moment.now_ms); });
}

Response fleet_events(Call& call) {
    Revision revision = call.read(
        [&](store::Connection& db) { return queries::revision_of(db, call.moment.now_ms); });
    revision.read_only = call.read_only;
    call.wants_to_wait = true;
    return event_response("revision", encode(revision));
}

} // namespace

std::vector<Route> fleet_routes() {
    return {{"GET", "/v1/agents", Access::reader, agents},
            {"GET", "/v1/queue", Access::reader, queue},
            {"GET", "/v1/events", Access::reader, fleet_events}};
}

} // namespace crosstune::routes
