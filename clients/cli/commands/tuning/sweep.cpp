#include "clients/cli/options/kernel_argument.hpp"
#include "clients/cli/options/shared_options.hpp"
#include "clients/cli/sweeps/missing_sweeps.hpp"
#include "clients/cli/sweeps/slurm_sweep.hpp"
#include "clients/cli/sweeps/sweep_series.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"
#include "tuner/package/implementations.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct SweepOptions {
    std::string kernel;
    std::vector<std::string> problems;
    std::vector<std::string> only;
    std::string budget;
    std::string patience;
    SweepRequest request;
    bool suite = false;
    bool implementations = false;
    bool small = false;
    bool missing = false;
    bool detach = false;
    double wait_s = 10;
    ConnectionOptions connection;
    NodeOptions node;
    SlurmOptions slurm;
    std::vector<std::string> offline;
};

void check_node_kinds(const SweepOptions& options) {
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

void check_options(const SweepOptions& options) {
    if (options.missing &&
        (options.suite || options.implementations || options.small || !options.problems.empty())) {
        throw InputError("--missing tunes what applications asked for, so it takes no --problem, "
                         "--small, --suite or --implementations");
    }
    if (!options.missing && options.suite == !options.kernel.empty()) {
        throw InputError("give a KERNEL, or else --suite or --missing");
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

void read_search(SweepOptions& options) {
    SweepRequest& request = options.request;
    for (const std::string& problem : options.problems) {
        request.problems.push_back(parse_problem(problem));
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

/// Returns what messages should call the manifest, if the kernel is a local one.
std::string add_kernel(SweepOptions& options) {
    SweepRequest& request = options.request;
    if (options.small) {
        request.problems = {small_problem_of(local_or_suite_package(options.kernel))};
    }
    auto package = local_package(options.kernel);
    if (!package) {
        request.kernel = options.kernel;
        return "";
    }
    if (!package->kernel.device && package->kernel.by_backend.empty()) {
        options.node.hosts_suffice = request.platforms;
    }
    request.bundle = std::move(package->bundle);
    return package->kernel.origin;
}

void print_outcome(Transport& server, const SweepReport& sweep, const SweepOptions& options) {
    if (options.connection.json) {
        print(encode(sweep, 2));
        for (const SweepResult& result : sweep.results) {
            if (result.error || (!result.settings && !result.failures.empty())) {
                note(fmt::format("no best on {}: {}", result.platform,
                                 result.error ? *result.error : result.failures.front().message));
            }
        }
        return;
    }
    print_sweep(
        sweep,
        "crosstune sweep " + shell_word(options.kernel) + options.connection.as_arguments() +
            (options.node.config.empty() ? "" : " --config " + shell_word(options.node.config)));
    for (const SweepResult& result : sweep.results) {
        if (!options.only.empty() && result.fastest_ns) {
            print(fmt::format("\nfastest with {} on {}, in the search: {}", join(options.only, " "),
                              result.platform, time_text(*result.fastest_ns)));
        }
    }
    std::vector<Problem> shown;
    for (const SweepResult& result : sweep.results) {
        if (result.settings && !contains(shown, result.problem)) {
            shown.push_back(result.problem);
            const Query query{{"kernel", sweep.kernel + "@" + sweep.version},
                              {"problem", to_text(result.problem)}};
            const auto matrix =
                decode<MatrixReport>(server.call({"GET", make_target("/v1/matrix", query)}));
            if (matrix.platforms.size() > 1) {
                print();
                print(matrix_document(matrix));
            }
        }
    }
}

SweepReport submit(SweepSession& session, const SweepRequest& request, const std::string& origin) {
    try {
        return session.submit({"POST", "/v1/sweeps", encode(request)});
    } catch (const InputError& error) {
        // The server knows the manifest only by its path within the bundle.
        const std::string message = error.what();
        if (request.bundle && message.starts_with(request.bundle->manifest + ": ")) {
            throw InputError(origin + message.substr(request.bundle->manifest.size()));
        }
        throw;
    }
}

void print_queued(const SweepReport& sweep, const SweepOptions& options) {
    print(options.connection.json
              ? encode(sweep, 2)
              : fmt::format("sweep {0} is queued; follow it with `crosstune status {0}{1}`",
                            sweep.id, options.connection.as_arguments()));
}

SweepSeries series_of(const SweepOptions& options) {
    SweepSeries series{.request = options.request,
                       .small = options.small,
                       .with_roofs = options.suite && !options.small,
                       .detach = options.detach};
    for (const std::string& name : options.suite ? suite_names() : std::vector{options.kernel}) {
        Application& added = series.applications.emplace_back();
        // A folder here may have a suite kernel's name.
        added.kernel = options.suite ? suite_package(name).value() : local_or_suite_package(name);
        added.others = options.suite ? suite_implementations(name) : other_implementations(name);
    }
    if (series.applications.front().others.empty()) {
        throw InputError(options.kernel + R"( lists no "implementations")");
    }
    return series;
}

/// One kernel or a series, for nodes whose platforms are not known yet.
class LaterSweeps {
public:
    explicit LaterSweeps(SweepOptions& options) : options_(options) {
        if (options.suite || options.implementations) {
            series_ = series_of(options);
        } else {
            origin_ = add_kernel(options);
        }
    }

    /// Equal for commands that ask for the same.
    [[nodiscard]] std::string identity() const {
        std::string text = encode(options_.request) + (options_.small ? "small" : "");
        for (const Application& application : series_.applications) {
            text += hash_of(application.kernel.bundle);
        }
        return text;
    }

    std::vector<SweepReport> queue(const ConnectionOptions& connection,
                                   const std::vector<std::string>& labels,
                                   const std::stop_token& stop) const {
        SweepSession session(connection.connect(true), stop);
        if (series_.applications.empty()) {
            SweepRequest request = options_.request;
            request.node_kinds = labels;
            return {submit(session, request, origin_)};
        }
        SweepSeries series = series_;
        series.request.node_kinds = labels;
        series.detach = true;
        return sweep_series(session, series).sweeps;
    }

    void show_queued(const std::vector<SweepReport>& sweeps) const {
        if (series_.applications.empty()) {
            print_queued(sweeps.at(0), options_);
        } else {
            print_series({sweeps}, {.detach = true}, options_.connection.json);
        }
    }

    /// Returns whether they are all done.
    bool show_ended(Transport& server, std::vector<SweepReport> sweeps) const {
        if (series_.applications.empty()) {
            print_outcome(server, sweeps.at(0), options_);
            return sweeps.front().state == SweepState::done;
        }
        const SeriesOutcome outcome = outcome_of(series_, std::move(sweeps));
        print_series(outcome, series_, options_.connection.json);
        return outcome.complete;
    }

private:
    const SweepOptions& options_;
    SweepSeries series_;
    std::string origin_;
};

ExitCode run_offline(SweepOptions& options, const std::stop_token& stop) {
    const LaterSweeps later(options);
    later.show_queued(later.queue(options.connection, options.offline, stop));
    for (const std::string& nodes : options.offline) {
        note(fmt::format("`crosstune carry {0} -o {0}.json{1}` writes the jobs to take there",
                         nodes, options.connection.as_arguments()));
    }
    return ExitCode::done;
}

ExitCode run_on_slurm(SweepOptions& options, const std::stop_token& stop) {
    const LaterSweeps later(options);
    SlurmSweep slurm(options.slurm, options.connection, options.node, later.identity(), stop);
    slurm.start([&](const ConnectionOptions& connection, const std::vector<std::string>& labels) {
        later.queue(connection, labels, stop);
    });
    if (options.detach) {
        later.show_queued(slurm.sweeps());
        return ExitCode::done;
    }
    slurm.follow();
    return later.show_ended(slurm.server(), slurm.sweeps()) ? ExitCode::done : ExitCode::failed;
}

ExitCode run_series(const SweepOptions& options, const std::stop_token& stop) {
    const SweepSeries series = series_of(options);
    SweepSession session(options.connection, options.node, stop, Seconds(options.wait_s));
    const SeriesOutcome outcome = sweep_series(session, series);
    print_series(outcome, series, options.connection.json);
    return outcome.complete ? ExitCode::done : ExitCode::failed;
}

ExitCode run(SweepOptions& options, const std::stop_token& stop) {
    check_options(options);
    read_search(options);
    if (!options.slurm.requests.empty()) {
        return run_on_slurm(options, stop);
    }
    if (!options.offline.empty()) {
        return run_offline(options, stop);
    }
    if (options.missing) {
        SweepSession session(options.connection, options.node, stop, Seconds(options.wait_s));
        return sweep_missing(
            session, {options.connection, options.kernel, options.request, options.detach}, stop);
    }
    if (options.suite || options.implementations) {
        return run_series(options, stop);
    }
    const std::string origin = add_kernel(options);
    SweepSession session(options.connection, options.node, stop, Seconds(options.wait_s));
    const SweepReport started = submit(session, options.request, origin);
    if (options.detach) {
        if (!started.unserved.empty()) {
            note("no agent is connected for " + join(started.unserved) + "; the work stays queued");
        }
        print_queued(started, options);
        return ExitCode::done;
    }
    const SweepReport sweep = session.finish(started);
    print_outcome(session.server(), sweep, options);
    return sweep.state == SweepState::done ? ExitCode::done : ExitCode::failed;
}

} // namespace

Subcommand sweep_command() {
    const auto o = std::make_shared<SweepOptions>();
    return {
        Topic::tuning, "sweep", "Tune a kernel, and run each platform's best on the others",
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
             "Sizes in place of the kernel's own; repeat it for several problems", &o->problems},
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
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
