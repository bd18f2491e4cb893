#include "server/scheduler/agents.hpp"
#include "schema/protocols.hpp"
#include "schema/wire.hpp"
#include "server/routes/route.hpp"
#include "server/scheduler/batches.hpp"
#include "server/scheduler/leases.hpp"
#include "server/store/kernels.hpp"

namespace crosstune {
namespace {

Response hello(Call& call) {
    // Before the rest, which another protocol may have in another form.
    check_protocols(decode<Greeting>(call.body).protocol, protocol_version);
    const auto request = decode<Hello>(call.body);
    return {.body = encode(call.write(
                [&](Connection& db) { return welcome_agent(db, call.moment, request); }))};
}

Response goodbye(Call& call) {
    call.database.write([&](Connection& db) { remove_agent(db, call.id); });
    call.jobs_changed = true;
    return {.status = 204};
}

Response lease(Call& call) {
    const auto request = decode<LeaseRequest>(call.body);
    const auto job =
        call.write([&](Connection& db) { return lease_job(db, call.moment, call.id, request); });
    call.wants_to_wait = !job;
    return job ? Response{.body = encode(*job)} : Response{.status = 204};
}

Response heartbeat(Call& call) {
    const auto request = decode<Heartbeat>(call.body);
    return {.body = encode(call.write(
                [&](Connection& db) { return renew_leases(db, call.moment, call.id, request); }))};
}

Response bundle(Call& call) {
    return {.body = encode(call.read([&](Connection& db) { return load_bundle(db, call.id); }))};
}

Response batch(Call& call) {
    const auto request = decode<Batch>(call.body);
    call.database.write([&](Connection& db) { store_batch(db, call.moment, request); });
    call.jobs_changed = request.end || !request.round.empty();
    return {.status = 204};
}

} // namespace

std::vector<Route> agent_routes() {
    return {{"POST", "/v1/agents", Access::agent, hello},
            {"DELETE", "/v1/agents/{id}", Access::agent, goodbye},
            {"POST", "/v1/agents/{id}/lease", Access::agent, lease},
            {"POST", "/v1/agents/{id}/heartbeat", Access::agent, heartbeat},
            {"GET", "/v1/bundles/{id}", Access::agent, bundle},
            {"POST", "/v1/batches", Access::agent, batch}};
}

} // namespace crosstune
