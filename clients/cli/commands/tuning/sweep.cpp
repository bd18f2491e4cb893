#include "clients/cli/options/shared_options.hpp"
#include "clients/cli/output/terminal.hpp"
#include "clients/cli/sweeps/slurm_sweep.hpp"
#include "clients/cli/sweeps/workload.hpp"
#include "schema/json/wire.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct SweepCommandOptions : SweepOptions {
    std::vector<std::string> problems;
    std::string budget;
    std::string patience;
    std::string within;
    bool implementations = false;
    bool missing = false;
    double wait_s = 10;
    SlurmOptions slurm;
    std::vector<std::string> offline;
};

void check_node_kinds(const SweepCommandOptions& options) {
    const bool slurm = !options.slurm.requests.empty();
    if (slurm && !options.offline.empty()) {
        throw InputError("give --slurm or --offline; two sweeps of a kernel still make one matrix");
    }
    if (options.missing && (slurm || !options.offline.empty())) {
        throw InputError("--missing tunes on the platforms that applications named, so it takes no "
                         "--slurm or --offline");
    }
    if (!slurm && !(options.slurm.listen + options.slurm.agent_token_file + options.slurm.idle_exit)
                       .empty()) {
        throw InputError("--listen, --agent-token-file and --idle-exit go with --slurm");
    }
}

void check_options(const SweepCommandOptions& options) {
    if (options.missing &&
        (options.suite || options.implementations || options.small || !options.problems.empty())) {
        throw InputError("--missing tunes what applications asked for, so it takes no --problem, "
                         "--small, --suite or --implementations");
    }
    if (const ApplicationLine& line = options.application; !line.program.empty()) {
        if (!options.kernel.empty() || options.suite || options.missing || options.small ||
            options.implementations || !options.only.empty()) {
            throw InputError("a program after -- takes no KERNEL, --suite, --missing, --small, "
                             "--implementations or --only");
        }
    } else if (!(line.rtol + line.atol).empty()) {
        throw InputError(
            R"(--rtol and --atol go with a program after --; a kernel has them in "verify")");
    } else if (!options.missing && options.suite == !options.kernel.empty()) {
        throw InputError("give a KERNEL, a program after --, --suite or --missing");
    }
    if (!options.problems.empty() && (options.suite || options.small)) {
        throw InputError("--problem goes with one KERNEL, and not with --small");
    }
    check_node_kinds(options);
    if (options.detach && options.connection.url().empty() && options.slurm.requests.empty() &&
        options.offline.empty()) {
        throw InputError("--detach needs --server: a local sweep runs inside this command");
    }
}

void read_search(SweepCommandOptions& options) {
    SweepRequest& request = options.request;
    for (const std::string& problem : options.problems) {
        if (const std::optional<SizeRange> range = parse_range(problem)) {
            request.range = range;
        } else {
            request.problems.push_back(parse_problem(problem));
        }
    }
    if (request.range && (options.problems.size() > 1 || options.detach ||
                          options.implementations || !options.slurm.requests.empty() ||
                          !options.offline.empty() || !options.application.program.empty())) {
        throw InputError("a range of sizes chooses its next sizes from the results, so it takes "
                         "one kernel, and no "
                         "other --problem, --detach, --slurm or --offline");
    }
    if (!options.within.empty()) {
        if (!request.range) {
            throw InputError("--within goes with a range, such as --problem n=1k..64M");
        }
        request.range->loss = parse_share(options.within);
    }
    for (const std::string& pair : options.only) {
        const std::size_t equals = pair.find('=');
        if (equals == std::string::npos) {
            throw InputError(fmt::format(R"(--only: "{}" is not NAME=VALUE)", pair));
        }
        request.only[pair.substr(0, equals)] = pair.substr(equals + 1);
    }
    if (!options.budget.empty()) {
        request.budget = options.budget;
    }
    if (!options.patience.empty() && !(request.patience = parse_integer(options.patience))) {
        throw InputError(fmt::format(R"(--patience: "{}" is not a number)", options.patience));
    }
}

/// Queues the workload for the nodes that Slurm will give, and waits for it unless told not to.
SweepOutcome run_on_slurm(SlurmSweep& slurm, const Workload& workload, const SweepOptions& options,
                          const std::stop_token& stop) {
    slurm.start([&](const node::ServerAccess& access, const std::vector<std::string>& labels) {
        SweepOptions queued = options;
        queued.request.node_kinds = labels;
        queued.detach = true;
        SweepSession session(node::connect_to(access), stop);
        workload.run(session, queued);
    });
    if (options.detach) {
        return {slurm.sweeps()};
    }
    slurm.follow();
    return workload.outcome_of(slurm.sweeps());
}

ExitCode run(SweepCommandOptions& options, const std::stop_token& stop) {
    check_options(options);
    read_search(options);
    const bool is_offline = !options.offline.empty();
    options.request.node_kinds = options.offline;
    options.detach = options.detach || is_offline;

    const std::unique_ptr<Workload> workload = options.missing         ? missing_sweeps()
                                               : options.request.range ? range_sweep(options)
                                               : options.suite || options.implementations
                                                   ? kernel_series(options)
                                                   : one_kernel(options);
    std::optional<SlurmSweep> slurm;
    std::optional<SweepSession> session;
    if (!options.slurm.requests.empty()) {
        const std::string identity =
            encode(options.request) + (options.small ? "small" : "") + workload->identity();
        slurm.emplace(options.slurm, options.connection, options.node, identity, stop);
    } else if (is_offline) {
        session.emplace(options.connection.connect(true), stop);
    } else {
        session.emplace(options.connection, options.node, stop, Seconds(options.wait_s));
    }

    const SweepOutcome outcome =
        slurm ? run_on_slurm(*slurm, *workload, options, stop) : workload->run(*session, options);
    workload->show(outcome, slurm ? slurm->server() : session->server(), options);
    for (const std::string& nodes : options.offline) {
        note(fmt::format("`crosstune carry {0} -o {0}.json{1}` writes the jobs to take there",
                         nodes, options.connection.as_arguments()));
    }
    return outcome.complete || is_offline ? ExitCode::done : ExitCode::failed;
}

} // namespace

Subcommand sweep_command() {
    const auto o = std::make_shared<SweepCommandOptions>();
    return {
        Topic::tuning,
        "sweep",
        "Tune a kernel or an application, and run each platform's best on the others",
        o->connection.after({
            {"KERNEL", "", "A folder, a kernel.json, or a name from the suite or the database",
             &o->kernel},
            {"--suite", "",
             "Every kernel of the suite, with its implementations; a time budget is for all",
             &o->suite},
            {"--implementations", "", "Also the other implementations that the kernel lists",
             &o->implementations},
            {"--missing", "", "What applications asked for and got no exact answer to",
             &o->missing},
            {"--small", "", "Use the kernel's small_problem", &o->small},
            {"--problem", "n=1,m=2",
             "Sizes in place of the kernel's own, or a range such as n=1k..64M; repeatable",
             &o->problems},
            {"--within", "5%", "What the settings for a range may lose at any size (default: 5%)",
             &o->within},
            {"--platform", "P",
             "A name, part of one, or a compiler; repeatable (default: all with an agent)",
             &o->request.platforms},
            strategy_option(o->request.strategy),
            {"--budget", "200|30s",
             "Evaluations, or time to search, on each platform (default: 200)", &o->budget},
            {"--patience", "N",
             "Stop after N evaluations without progress (default: 100 with no --budget)",
             &o->patience},
            {"--cold", "", "Learn nothing from other platforms, problems and versions",
             &o->request.cold},
            {"--seed", "N", "For the search (default: 1)", &o->request.seed},
            {"--only", "NAME=VALUE", "Hold a parameter at one value; repeatable", &o->only},
            {"--retry-failed", "", "Run again the variants that are known to fail",
             &o->request.retry_failed},
            {"--rtol", "X", "How far an application's printed numbers may differ (default: 1e-6)",
             &o->application.rtol},
            {"--atol", "X", "The same as an absolute amount (default: 0)", &o->application.atol},
            {"--detach", "", "Queue the sweep on the server and return", &o->detach},
            {"--wait", "SECONDS",
             "How long to wait for an agent when none can serve the sweep (default: 10)",
             &o->wait_s},
            {"--slurm", "'KEY=VALUE ...'",
             "Submit agents with these sbatch options; repeat it for each kind of node",
             &o->slurm.requests},
            {"--idle-exit", "SECONDS", "With --slurm: how long an idle agent stays (default: 30)",
             &o->slurm.idle_exit},
            {"--listen", "HOST:PORT",
             "With --slurm and no server: for the one that it starts (default: 0.0.0.0:0)",
             &o->slurm.listen},
            {"--agent-token-file", "FILE",
             "With --slurm: the agents' token, unless yours is an admin's",
             &o->slurm.agent_token_file},
            {"--offline", "NODES",
             "Queue it for nodes with no route to the server, under this name; repeatable",
             &o->offline},
            o->node.config_option(),
            o->node.state_option(),
        }),
        [o](const std::stop_token& stop) { return run(*o, stop); },
        &o->application.program};
}

} // namespace crosstune::cli
