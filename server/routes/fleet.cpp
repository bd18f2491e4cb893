#include "server/queries/fleet.hpp"
#include "server/routes/route.hpp"

namespace crosstune::routes {
namespace {

Response agents(Call& call) { return call.read_json(queries::live_agents, call.moment.now_ms); }

Response queue(Call& call) { return call.read_json(queries::open_jobs, call.moment.now_ms); }

Response fleet_events(Call& call) {
    Revision revision = call.read(queries::revision_of, call.moment.now_ms);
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
