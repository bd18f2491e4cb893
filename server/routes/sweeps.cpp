#include "server/scheduler/sweeps/sweeps.hpp"
#include "server/queries/fleet.hpp"
#include "server/routes/route.hpp"
#include "server/scheduler/permissions/own_code.hpp"
#include "server/scheduler/permissions/ownership.hpp"
#include "server/scheduler/sweeps/node_kinds.hpp"
#include "server/scheduler/sweeps/profiles.hpp"
#include "server/scheduler/sweeps/sweep_report.hpp"

#include <fmt/core.h>

namespace crosstune::routes {
namespace {

std::int64_t sweep_id(const Call& call) {
    if (const auto id = parse_integer(call.id)) {
        return *id;
    }
    throw NotFound("there is no sweep \"" + call.id + "\"; a sweep's id is a number");
}

/// `add` queues a sweep, and returns its id. That is undone if its kernel is not the caller's.
Response submit(Call& call, const char* what,
                const std::function<std::int64_t(store::Connection&)>& add) {
    const std::int64_t id = call.write([&](store::Connection& db) {
        const std::int64_t sweep = add(db);
        const std::string kernel = scheduler::claim_sweep(db, call.who, sweep);
        if (!scheduler::node_kinds_of(db, call.moment, sweep).empty()) {
            scheduler::check_own_code(db, sweep);
        }
        call.record(db, fmt::format("submitted sweep {}, {} {}", sweep, what, kernel));
        return sweep;
    });
    call.jobs_changed = true;
    return {.status = 202, .body = encode(call.read(scheduler::report_sweep, call.moment, id))};
}

Response start(Call& call) {
    const scheduler::SweepPlan plan = call.read([&](store::Connection& db) {
        return scheduler::plan_sweep(db, call.moment, decode<SweepRequest>(call.body));
    });
    if (!plan.search.against.empty()) {
        scheduler::check_kernel(call.who, split(plan.search.against, '@').front());
    }
    return submit(call, "to tune", [&](store::Connection& db) {
        for (const std::string& label : plan.node_kinds) {
            if (label.starts_with(dedicated_prefix)) {
                scheduler::check_node_kind(db, call.who, label);
            }
        }
        return scheduler::start_sweep(db, call.moment, plan);
    });
}

Response measure(Call& call) {
    const auto request = decode<MeasureRequest>(call.body);
    return submit(call, "a round of", [&](store::Connection& db) {
        return scheduler::start_measuring(db, call.moment, request);
    });
}

Response profile(Call& call) {
    const auto request = decode<ProfileRequest>(call.body);
    const scheduler::SweepPlan plan = call.read(scheduler::plan_profiling, call.moment, request);
    return submit(call, "a profile of", [&](store::Connection& db) {
        return scheduler::start_profiling(db, call.moment, plan, request);
    });
}

Response show_profiles(Call& call) {
    return call.read_json(scheduler::report_profiles, sweep_id(call));
}

Response show(Call& call) {
    return call.read_json(scheduler::report_sweep, call.moment, sweep_id(call));
}

Response list(Call& call) {
    const std::int64_t limit = call.integer("limit", 1, 1000).value_or(10);
    SweepsReport listed;
    call.database.read([&](store::Connection& db) {
        for (const std::int64_t id : queries::listed_sweeps(db, limit)) {
            listed.sweeps.push_back(scheduler::report_sweep(db, call.moment, id));
        }
    });
    return {.body = encode(listed)};
}

Response events(Call& call) {
    const SweepReport sweep = call.read(scheduler::report_sweep, call.moment, sweep_id(call));
    call.wants_to_wait = sweep.state == SweepState::running || sweep.state == SweepState::waiting;
    return event_response(call.wants_to_wait ? "progress" : "end", encode(sweep));
}

Response cancel(Call& call) {
    const std::int64_t sweep = sweep_id(call);
    call.database.write([&](store::Connection& db) {
        scheduler::check_sweep(db, call.who, sweep);
        const SweepState before = scheduler::report_sweep(db, call.moment, sweep).state;
        scheduler::cancel_sweep(db, sweep);
        if (scheduler::report_sweep(db, call.moment, sweep).state != before) {
            call.record(db, fmt::format("cancelled sweep {}", sweep));
        }
    });
    call.jobs_changed = true;
    return show(call);
}

Response status(Call& call) { return call.read_json(scheduler::report_status, call.moment); }

} // namespace

std::vector<Route> sweep_routes() {
    return {{"POST", "/v1/sweeps", Access::submitter, start},
            {"POST", "/v1/rounds", Access::submitter, measure},
            {"POST", "/v1/profiles", Access::submitter, profile},
            {"GET", "/v1/profiles/{id}", Access::reader, show_profiles},
            {"GET", "/v1/sweeps", Access::reader, list},
            {"GET", "/v1/sweeps/{id}", Access::reader, show},
            {"GET", "/v1/sweeps/{id}/events", Access::reader, events},
            {"POST", "/v1/sweeps/{id}/cancel", Access::submitter, cancel},
            {"GET", "/v1/status", Access::reader, status}};
}

} // namespace crosstune::routes
