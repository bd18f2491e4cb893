#include "server/scheduler/agents.hpp"
#include "schema/protocol/protocols.hpp"
#include "server/routes/memory.hpp"
#include "server/routes/route.hpp"
#include "server/scheduler/batches.hpp"
#include "server/scheduler/leases.hpp"
#include "server/scheduler/permissions/ownership.hpp"
#include "server/scheduler/sweeps/node_kinds.hpp"
#include "server/store/kernels.hpp"

namespace crosstune::routes {
namespace {

Response hello(Call& call) {
    // Before the rest, which another protocol may have in another form.
    check_protocols(decode<Greeting>(call.body).protocol, protocol_version);
    auto request = decode<Hello>(call.body);
    request.kernels = scheduler::kernels_allowed(call.who, std::move(request.kernels));
    return call.write_json([&](store::Connection& db) {
        scheduler::check_agent(db, call.who, request.agent);
        Welcome welcome = scheduler::welcome_agent(db, call.moment, request);
        scheduler::claim_agent(db, call.who, request.agent);
        call.jobs_changed = scheduler::admit_agent(db, call.moment, request.label);
        return welcome;
    });
}

Response goodbye(Call& call) {
    call.database.write([&](store::Connection& db) {
        scheduler::check_agent(db, call.who, call.id);
        scheduler::remove_agent(db, call.id);
    });
    call.jobs_changed = true;
    return {.status = 204};
}

Response lease(Call& call) {
    const auto request = decode<LeaseRequest>(call.body);
    auto job = call.write([&](store::Connection& db) {
        scheduler::check_agent(db, call.who, call.id);
        std::optional<Job> leased = scheduler::lease_job(db, call.moment, call.id, request);
        if (leased) {
            scheduler::claim_lease(db, call.who, leased->lease);
        }
        return leased;
    });
    if (job) {
        call.memory.job_completer.complete(call.database, *job);
    }
    call.wants_to_wait = !job;
    return job ? Response{.body = encode(*job)} : Response{.status = 204};
}

Response heartbeat(Call& call) {
    const auto request = decode<Heartbeat>(call.body);
    Response response = call.read_json([&](store::Connection& db) {
        scheduler::check_agent(db, call.who, call.id);
        return scheduler::check_leases(db, call.id, request);
    });
    // If this is late or lost, every lease is extended before any can expire.
    call.database.post([moment = call.moment, agent = call.id, request](store::Connection& db) {
        scheduler::renew_leases(db, moment, agent, request);
    });
    return response;
}

Response bundle(Call& call) {
    return call.read_json([&](store::Connection& db) {
        scheduler::check_bundle(db, call.who, call.id);
        return store::load_bundle(db, call.id);
    });
}

Response batch(Call& call) {
    const auto request = decode<Batch>(call.body);
    call.database.write([&](store::Connection& db) {
        scheduler::check_lease(db, call.who, request.lease);
        scheduler::store_batch(db, call.moment, request);
    });
    call.jobs_changed = request.end || !request.round.empty();
    return {.status = 204};
}

} // namespace

std::vector<Route> agent_routes() {
    return {
        {"POST", "/v1/agents", Access::agent, hello},
        {"DELETE", "/v1/agents/{id}", Access::agent, goodbye},
        {"POST", "/v1/agents/{id}/lease", Access::agent, lease},
        {"POST", "/v1/agents/{id}/heartbeat", Access::agent, heartbeat, Route::Urgency::heartbeat},
        {"GET", "/v1/bundles/{id}", Access::agent, bundle, Route::Urgency::look_up},
        {"POST", "/v1/batches", Access::agent, batch}};
}

} // namespace crosstune::routes
