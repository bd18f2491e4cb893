#include "agent/uplink.hpp"
#include "clients/cli/connection.hpp"
#include "clients/cli/node_options.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

struct AgentCommandOptions {
    std::vector<std::string> platforms;
    ConnectionOptions connection;
    NodeOptions node;
};

void keep_wanted(std::vector<LocalPlatform>& locals, const std::vector<std::string>& wanted) {
    std::vector<Platform> all;
    std::ranges::transform(locals, std::back_inserter(all), &LocalPlatform::platform);
    // The server may have had to give a platform a longer name.
    std::vector<std::string> kept;
    for (const std::string& name : wanted) {
        const auto renamed = std::ranges::find(all, name, distinct_name);
        kept.push_back(identity_of(renamed != all.end() ? *renamed : choose_platform(name, all)));
    }
    std::erase_if(locals, [&](const LocalPlatform& local) {
        return !wanted.empty() && !contains(kept, identity_of(local.platform));
    });
}

ExitCode run(const AgentCommandOptions& options, const std::stop_token& stop) {
    if (options.connection.url().empty()) {
        throw InputError("an agent needs --server URL, or CROSSTUNE_SERVER");
    }
    spdlog::set_level(spdlog::level::info);
    const auto server = options.connection.connect();
    AgentOptions agent_options = options.node.agent_options();
    keep_wanted(agent_options.platforms, options.platforms);
    for (bool told = false; !stop.stop_requested(); sleep_for(Seconds(0.5), stop)) {
        try {
            Agent agent(*server, agent_options, stop);
            for (const LocalPlatform& local : agent_options.platforms) {
                spdlog::info("offering {} to {}", local.platform.name, options.connection.url());
            }
            told = false;
            agent.run(stop);
        } catch (const Interrupted&) {
            break;
        } catch (const NotFound& error) {
            spdlog::warn("{}; connecting anew", error.what());
        } catch (const Unavailable& error) {
            if (!std::exchange(told, true)) {
                spdlog::warn("{}; trying again", error.what());
            }
        }
    }
    return ExitCode::done;
}

} // namespace

Subcommand agent_command() {
    const auto o = std::make_shared<AgentCommandOptions>();
    return {
        Topic::service,
        "agent",
        "Run a server's jobs on this node",
        {{"--server", "URL", "The server (CROSSTUNE_SERVER)", &o->connection.server},
         {"--token-file", "FILE", "Holds the server's token (or set CROSSTUNE_TOKEN to the token)",
          &o->connection.token_file},
         {"--platform", "P", "Offer only this platform; repeatable", &o->platforms},
         o->node.config_option(),
         o->node.state_option()},
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
