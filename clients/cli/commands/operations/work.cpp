#include "clients/cli/sweeps/sweep_session.hpp"
#include "clients/cli/views/views.hpp"
#include "clients/node/locations.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/job_file.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct WorkOptions {
    std::string file;
    ConnectionOptions connection;
    NodeOptions node;
};

TakenJobs take_jobs(Transport& server, const std::string& file, const std::stop_token& stop) {
    try {
        return decode<TakenJobs>(server.call({"POST", "/v1/job-file", read_file(file)}, stop));
    } catch (const InputError& error) {
        throw InputError(file + ": " + error.what());
    }
}

std::vector<SweepReport> finish_all(SweepSession& session, const std::vector<std::int64_t>& ids) {
    std::vector<SweepReport> sweeps;
    try {
        for (const std::int64_t id : ids) {
            sweeps.push_back(session.finish(fetch_sweep(session.server(), id, {})));
        }
    } catch (const Interrupted&) {
        for (const std::int64_t id : ids) {
            session.server().call({"POST", fmt::format("/v1/sweeps/{}/cancel", id)});
        }
        throw;
    }
    return sweeps;
}

void print_sweeps(const std::vector<SweepReport>& sweeps, const ConnectionOptions& connection) {
    for (const SweepReport& sweep : sweeps) {
        if (!sweep.results.empty()) {
            print_sweep(sweep, sweep.kernel + "@" + sweep.version, connection.as_arguments());
            print();
        }
    }
    print(fmt::format("take {0} back, and run `crosstune import {0}` there",
                      shell_word(connection.database)));
}

ExitCode run(WorkOptions& options, const std::stop_token& stop) {
    if (!std::filesystem::exists(options.file) || std::filesystem::is_directory(options.file)) {
        throw InputError(options.file + ": no such file");
    }
    // Naming it keeps CROSSTUNE_SERVER out of this.
    options.connection.database = node::database_file(options.connection.database);
    SweepSession session(options.connection, options.node, stop);
    const TakenJobs taken = take_jobs(session.server(), options.file, stop);
    if (taken.left > 0) {
        note(fmt::format("{} of the {} jobs are for platforms that this node does not have",
                         taken.left, taken.left + std::ssize(taken.sweeps)));
    }
    if (taken.sweeps.empty()) {
        return ExitCode::failed;
    }
    const std::vector<SweepReport> sweeps = finish_all(session, taken.sweeps);
    options.connection.json ? print(sweeps_json(sweeps)) : print_sweeps(sweeps, options.connection);
    bool complete = true;
    for (const SweepReport& sweep : sweeps) {
        complete = complete && sweep.state == SweepState::done;
        if (sweep.results.empty() && !sweep.warnings.empty()) {
            note(sweep.warnings.back());
        }
    }
    return complete ? ExitCode::done : ExitCode::failed;
}

} // namespace

Subcommand work_command() {
    const auto o = std::make_shared<WorkOptions>();
    return {Topic::service,
            "work",
            "Run the jobs that `carry` wrote, into a local database for `import`",
            {{"FILE", "", "The job file", &o->file, true},
             {"--db", "FILE", "The database to take back (CROSSTUNE_DB)", &o->connection.database},
             o->node.config_option(),
             o->node.state_option(),
             {"--json", "", "Print the result as JSON", &o->connection.json}},
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
