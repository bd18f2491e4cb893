#include "clients/cli/options/connection.hpp"
#include "clients/cli/output/terminal.hpp"
#include "clients/cli/sweeps/slurm_sweep.hpp"
#include "clients/node/locations.hpp"
#include "schema/json/wire.hpp"
#include "schema/sweep.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct CancelOptions {
    std::int64_t sweep = 0;
    ConnectionOptions connection;
};

ExitCode run(const CancelOptions& options, const std::stop_token& stop) {
    const Request request{"POST", fmt::format("/v1/sweeps/{}/cancel", options.sweep)};
    const std::unique_ptr<slurm::ServerUse> own =
        options.connection.url().empty()
            ? slurm::use_own_server(node::database_file(options.connection.database), stop)
            : nullptr;
    const auto server = own ? node::connect_to(own->reach(stop)) : options.connection.connect(true);
    const auto sweep = decode<SweepReport>(server->call(request, stop));
    cancel_slurm_jobs(*server, sweep, stop);
    if (options.connection.json) {
        print(encode(sweep, 2));
    } else if (sweep.state == SweepState::cancelled) {
        print(fmt::format("sweep {} is cancelled; what it measured is kept", sweep.id));
    } else {
        print(fmt::format("sweep {} had already ended", sweep.id));
    }
    return ExitCode::done;
}

} // namespace

Subcommand cancel_command() {
    const auto o = std::make_shared<CancelOptions>();
    return {Topic::tuning, "cancel", "Stop a sweep, keeping what it has measured",
            o->connection.after(
                {{"SWEEP", "", "The sweep's number, from `crosstune status`", &o->sweep, true}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
