#include "clients/cli/sweeps/sweep_session.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/fetch.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

struct StatusOptions {
    std::int64_t sweep = 0;
    ConnectionOptions connection;
};

std::string remarks_on(const SweepReport& sweep) {
    std::int64_t done = 0;
    SettingsCount planned;
    for (const SweepResult& result : sweep.results) {
        done += visited(result);
        planned.value += result.planned.value;
    }
    std::string text = fmt::format("{} of {} settings", done, to_text(planned));
    text += sweep.cross_applying.empty() ? "" : "; to cross-apply on " + join(sweep.cross_applying);
    return text + (sweep.unserved.empty() ? "" : "; no agent for " + join(sweep.unserved));
}

/// A line for each kind of node that is still of interest.
std::vector<std::string> node_kind_lines(const SweepReport& sweep) {
    const bool open = sweep.state == SweepState::running || sweep.state == SweepState::waiting;
    std::vector<std::string> lines;
    for (const NodeKind& kind : sweep.node_kinds) {
        if (kind.error) {
            lines.push_back(*kind.error);
        } else if (open && !kind.note.empty()) {
            lines.push_back(fmt::format("{}, as of {}", kind.note, kind.noted_at.value_or("")));
        } else if (kind.pending) {
            lines.push_back("work is waiting for the nodes " + kind.label);
        }
    }
    return lines;
}

void print_node_kinds(const std::vector<SweepReport>& sweeps) {
    std::vector<std::string> shown;
    for (const SweepReport& sweep : sweeps) {
        for (const std::string& line : node_kind_lines(sweep)) {
            // The sweeps of a series share their nodes.
            if (sweep.state != SweepState::failed && !contains(shown, line)) {
                print((shown.empty() ? "\n" : "") + line);
                shown.push_back(line);
            }
        }
    }
}

void print_status(const StatusReport& status) {
    print(counted(status.agents.size(), "agent") + ", " +
          counted(status.measurements, "measurement"));
    std::vector<TableRow> agents{{"node", "last seen", "platforms", "label"}};
    for (const AgentEntry& agent : status.agents) {
        agents.push_back({agent.node, agent.seen_at, join(agent.platforms), agent.label});
    }
    std::vector<TableRow> sweeps{{"sweep", "kernel", "submitted", "by", "state", "progress"}};
    for (const SweepReport& sweep : status.sweeps) {
        sweeps.push_back({std::to_string(sweep.id), title_of(sweep.kernel, sweep.version, {}),
                          sweep.submitted_at, sweep.submitted_by, to_text(sweep.state),
                          remarks_on(sweep)});
    }
    std::vector<TableRow> rechecks{{"best of", "platform", "state", "what changed"}};
    for (const Recheck& recheck : status.rechecks) {
        rechecks.push_back({title_of(recheck.kernel, recheck.version, recheck.problem),
                            recheck.platform, outcome_text(recheck), join(recheck.changes, "; ")});
    }
    print_further_table(agents);
    print_further_table(sweeps);
    print_node_kinds(status.sweeps);
    print_further_table(rechecks);
}

ExitCode run(const StatusOptions& options, const std::stop_token& stop) {
    const auto server = options.connection.connect();
    if (options.sweep == 0) {
        const auto status = fetch<StatusReport>(*server, "/v1/status", {}, stop);
        options.connection.json ? print(encode(status, 2)) : print_status(status);
        return ExitCode::done;
    }
    const auto sweep = fetch_sweep(*server, options.sweep, stop);
    if (options.connection.json) {
        print(encode(sweep, 2));
    } else {
        print(fmt::format("sweep {}: {}, {}", sweep.id, to_text(sweep.state), remarks_on(sweep)));
        for (const std::string& line : node_kind_lines(sweep)) {
            print(line);
        }
        std::ranges::for_each(sweep.warnings, note);
        print();
        print_sweep(sweep, sweep.kernel + "@" + sweep.version, options.connection.as_arguments());
    }
    return ExitCode::done;
}

} // namespace

Subcommand status_command() {
    const auto o = std::make_shared<StatusOptions>();
    return {Topic::tuning, "status", "Show the agents and the sweeps, or one sweep in full",
            o->connection.after({{"SWEEP", "", "A sweep's number", &o->sweep}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
