// For nodes that Slurm provides, or that have no route to the server.
#include "server/scheduler/sweeps/node_kinds.hpp"
#include "server/imports/databases/job_files.hpp"
#include "server/routes/route.hpp"
#include "server/scheduler/permissions/own_code.hpp"
#include "server/scheduler/permissions/ownership.hpp"

#include <fmt/core.h>

namespace crosstune::routes {
namespace {

Response show_node_kinds(Call& call) {
    return call.read_json(scheduler::report_node_kind, call.moment, call.id);
}

Response note(Call& call) {
    const auto request = decode<NodeKindNote>(call.body);
    call.database.write([&](store::Connection& db) {
        scheduler::check_node_kind(db, call.who, call.id);
        scheduler::note_node_kind(db, call.moment, call.id, request);
    });
    return show_node_kinds(call);
}

Response carry(Call& call) {
    scheduler::check_unlimited(call.who);
    const imports::WrittenJobs written = call.read(imports::write_job_file, call.moment, call.who,
                                                   call.optional("label"), call.list("platforms"));
    if (!(written.empty_jobs.empty() && written.foreign_jobs.empty()) && !call.read_only) {
        call.database.write([&](store::Connection& db) {
            imports::end_empty_jobs(db, call.moment, written.empty_jobs);
            for (const auto& [sweep, job] : written.foreign_jobs) {
                scheduler::leave_to_others(db, sweep, job);
            }
        });
        call.jobs_changed = true;
    }
    return {.body = encode(written.file)};
}

Response take(Call& call) {
    scheduler::check_unlimited(call.who);
    const auto file = decode<JobFile>(call.body);
    call.jobs_changed = true;
    return call.write_json([&](store::Connection& db) {
        TakenJobs taken = imports::take_job_file(db, call.moment, file);
        for (const std::int64_t sweep : taken.sweeps) {
            const std::string kernel = scheduler::claim_sweep(db, call.who, sweep);
            call.record(db, fmt::format("submitted sweep {}, a carried job of {}", sweep, kernel));
        }
        return taken;
    });
}

} // namespace

std::vector<Route> node_kind_routes() {
    return {{"GET", "/v1/node-kinds/{id}", Access::reader, show_node_kinds},
            {"POST", "/v1/node-kinds/{id}", Access::submitter, note},
            {"GET", "/v1/job-file", Access::submitter, carry},
            {"POST", "/v1/job-file", Access::admin, take}};
}

} // namespace crosstune::routes
