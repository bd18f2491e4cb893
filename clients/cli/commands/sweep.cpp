#include "agent/uplink.hpp"
#include "clients/cli/connection.hpp"
#include "clients/cli/node_options.hpp"
#include "clients/cli/views.hpp"
#include "schema/wire.hpp"

#include <fmt/core.h>

#include <future>

namespace crosstune::cli {
namespace {

constexpr Seconds poll_interval{0.15};
/// Long enough for a server to be restarted.
constexpr Seconds server_patience{120};

struct SweepOptions {
    std::string kernel;
    std::vector<std::string> problems;
    std::vector<std::string> only;
    std::string budget;
    SweepRequest request;
    bool detach = false;
    double wait_s = 10;
    ConnectionOptions connection;
    NodeOptions node;
};

/// Returns what messages should call the manifest, if the kernel is a local one.
std::string complete_request(SweepOptions& options) {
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
    if (!looks_like_path(options.kernel) &&
        !std::filesystem::exists(options.kernel + "/kernel.json")) {
        request.kernel = options.kernel;
        return "";
    }
    Package package = load_package(options.kernel);
    request.bundle = std::move(package.bundle);
    return package.kernel.origin;
}

/// Agents that were started together with the sweep get a moment to connect.
SweepReport submit(Transport& server, const SweepOptions& options, const std::string& origin,
                   const std::stop_token& stop) {
    const Request request{"POST", "/v1/sweeps", encode(options.request)};
    const auto start = Clock::now();
    for (bool told = false; !stop.stop_requested(); sleep_for(Seconds(0.5), stop)) {
        try {
            return decode<SweepReport>(server.call(request, stop));
        } catch (const Conflict&) {
            if (options.detach || Clock::now() - start >= Seconds(options.wait_s)) {
                throw;
            }
            if (!std::exchange(told, true)) {
                note(fmt::format("no agent is connected; waiting {} s for one", options.wait_s));
            }
        } catch (const InputError& error) {
            // The server knows the manifest only by its path within the bundle.
            const std::string message = error.what();
            const auto& bundle = options.request.bundle;
            if (bundle && message.starts_with(bundle->manifest + ": ")) {
                throw InputError(origin + message.substr(bundle->manifest.size()));
            }
            throw;
        }
    }
    throw Interrupted();
}

/// Returns when the sweep has ended, when it has had no agent for too long, or on `stop`.
SweepReport follow(Transport& server, SweepReport sweep, Seconds wait,
                   const std::stop_token& stop) {
    ProgressLine line;
    auto answered = Clock::now();
    auto moved = answered;
    std::vector<std::string> told;
    while (!stop.stop_requested() &&
           (sweep.state == SweepState::running ||
            (sweep.state == SweepState::waiting && answered - moved < wait))) {
        if (sweep.state == SweepState::running) {
            moved = answered;
            show_progress(sweep, line);
        }
        if (sweep.unserved != std::exchange(told, sweep.unserved) && !told.empty()) {
            line.clear();
            note("no agent is connected for " + join(told));
        }
        sleep_for(poll_interval, stop);
        try {
            sweep = decode<SweepReport>(
                server.call({"GET", fmt::format("/v1/sweeps/{}", sweep.id)}, stop));
            moved +=
                Clock::now() - answered > Seconds(1) ? Clock::now() - answered : Clock::duration{};
            answered = Clock::now();
        } catch (const Interrupted&) {
            break;
        } catch (const Unavailable& error) {
            if (Clock::now() - answered > server_patience) {
                throw;
            }
            line.show(error.what(), "; trying again");
        }
    }
    return sweep;
}

/// Runs the agent in this process for as long as the sweep lasts.
SweepReport follow_with_agent(Transport& server, Agent& agent, const SweepReport& started,
                              const std::stop_token& stop) {
    std::stop_source finished;
    const std::stop_callback forward(stop, [&finished] { finished.request_stop(); });
    // Whichever of the two ends first, by a fault too, ends the other.
    const auto ending = [&finished](auto work) {
        return std::async(std::launch::async, [&finished, work] {
            const std::shared_ptr<void> at_exit(nullptr,
                                                [&finished](void*) { finished.request_stop(); });
            return work();
        });
    };
    auto working = ending([&] { agent.run(finished.get_token(), started.id); });
    auto following =
        ending([&] { return follow(server, started, server_patience, finished.get_token()); });
    working.get();
    return following.get();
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
                print_matrix(matrix);
            }
        }
    }
}

ExitCode run(SweepOptions& options, const std::stop_token& stop) {
    const bool local = options.connection.url().empty();
    if (options.detach && local) {
        throw InputError("--detach needs --server: a local sweep runs inside this command");
    }
    const std::string origin = complete_request(options);
    const std::unique_ptr<Transport> server = options.connection.connect(true);
    auto agent =
        local ? std::make_unique<Agent>(*server, options.node.agent_options(), stop) : nullptr;

    const SweepReport started = submit(*server, options, origin, stop);
    for (const std::string& warning : started.warnings) {
        note(warning);
    }
    const Request cancel{"POST", fmt::format("/v1/sweeps/{}/cancel", started.id)};
    if (!started.unserved.empty() && (local || options.detach)) {
        if (local) {
            server->call(cancel);
            throw InputError(
                fmt::format("this node does not have the platform {}", join(started.unserved)));
        }
        note("no agent is connected for " + join(started.unserved) + "; the work stays queued");
    }
    if (options.detach) {
        print(options.connection.json
                  ? encode(started, 2)
                  : fmt::format("sweep {0} is queued; follow it with `crosstune status {0}`",
                                started.id));
        return ExitCode::done;
    }

    const SweepReport sweep = local ? follow_with_agent(*server, *agent, started, stop)
                                    : follow(*server, started, Seconds(options.wait_s), stop);
    if (stop.stop_requested()) {
        server->call(cancel);
        note("stopped; all that was measured is kept, and the same command goes on from there");
        return ExitCode::interrupted;
    }
    print_outcome(*server, sweep, options);
    for (std::size_t i = started.warnings.size(); i < sweep.warnings.size(); ++i) {
        note(sweep.warnings[i]);
    }
    if (!sweep.unserved.empty()) {
        note(fmt::format("work for {} stays queued until an agent comes; see `crosstune status {}`",
                         join(sweep.unserved), sweep.id));
    }
    if (sweep.state == SweepState::cancelled) {
        note(fmt::format("sweep {} was cancelled", sweep.id));
    }
    return sweep.state == SweepState::done ? ExitCode::done : ExitCode::failed;
}

} // namespace

Subcommand sweep_command() {
    const auto o = std::make_shared<SweepOptions>();
    return {
        "sweep", "Tune a kernel, and run each platform's best on the others",
        o->connection.after({
            {"KERNEL", "", "A folder, a kernel.json, or a name from the suite or the database",
             &o->kernel, true},
            {"--problem", "n=1,m=2",
             "Sizes in place of the kernel's own; repeat it for several problems", &o->problems},
            {"--platform", "P",
             "A name, part of one, or a compiler; repeatable (default: all with an agent)",
             &o->request.platforms},
            {"--strategy", "S", "auto, exhaustive or random", &o->request.strategy},
            {"--budget", "200|30s",
             "Evaluations, or time to search, on each platform (default: 200)", &o->budget},
            {"--seed", "N", "For the search (default: 1)", &o->request.seed},
            {"--only", "NAME=VALUE", "Hold a parameter at one value; repeatable", &o->only},
            {"--retry-failed", "", "Run again the variants that are known to fail",
             &o->request.retry_failed},
            {"--detach", "", "Queue the sweep on the server and return", &o->detach},
            {"--wait", "SECONDS",
             "How long to wait for an agent when none can serve the sweep (default: 10)",
             &o->wait_s},
            o->node.config_option(),
            o->node.state_option(),
        }),
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
