#include "agent/backends/doctor.hpp"
#include "clients/cli/options/node_options.hpp"
#include "clients/cli/output/terminal.hpp"
#include "schema/json/wire.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

struct DoctorOptions {
    bool json = false;
    NodeOptions node;
};

void print_health(const backends::BackendHealth& health) {
    print(fmt::format("{:<14} {}", to_text(health.backend),
                      health.usable ? "usable: " + join(health.platforms) : "not usable"));
    for (const std::string& reason : health.reasons) {
        for (const std::string& line : split(reason, '\n')) {
            print(fmt::format("{:<14} {}", "", line));
        }
    }
    if (!health.remedy.empty()) {
        print(fmt::format("{:<14} to mend it, {}", "", health.remedy));
    }
}

ExitCode run(const DoctorOptions& options) {
    platform::AgentConfig config = options.node.agent_config();
    config.discover = true;
    const backends::DoctorReport report =
        backends::diagnose(backends::discover(platform::inspect_node(), config));
    if (options.json) {
        print(encode(report, 2));
    } else {
        std::ranges::for_each(report.backends, print_health);
    }
    return std::ranges::any_of(report.backends, &backends::BackendHealth::usable)
               ? ExitCode::done
               : ExitCode::failed;
}

} // namespace

Subcommand doctor_command() {
    const auto o = std::make_shared<DoctorOptions>();
    return {Topic::service,
            "doctor",
            "Say which back ends this node can use, and what the others lack",
            {{"--json", "", "Print the result as JSON", &o->json}, o->node.config_option()},
            [o](const std::stop_token& /*stop*/) { return run(*o); }};
}

} // namespace crosstune::cli
