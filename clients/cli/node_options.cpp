#include "clients/cli/node_options.hpp"

#include "agent/core_lock.hpp"
#include "clients/cli/locations.hpp"

namespace crosstune::cli {

namespace fs = std::filesystem;

Option NodeOptions::config_option() {
    return {"--config", "FILE",
            "More platforms (CROSSTUNE_CONFIG; default ~/.config/crosstune/agent.json)", &config};
}

Option NodeOptions::state_option() {
    return {"--state", "DIR",
            "For the spool and the compile cache (default: under ~/.local/state and ~/.cache)",
            &state};
}

AgentConfig NodeOptions::agent_config() const {
    const std::string named = config.empty() ? environment("CROSSTUNE_CONFIG") : config;
    const fs::path file =
        named.empty() ? user_folder("XDG_CONFIG_HOME", ".config") / "agent.json" : fs::path(named);
    return named.empty() && !fs::exists(file) ? AgentConfig{} : read_config(file);
}

std::vector<LocalPlatform> NodeOptions::platforms() const {
    return discover(inspect_node(), agent_config(), hosts_suffice).platforms;
}

HostSetup NodeOptions::host_setup() const {
    return {.node = inspect_node().name,
            .cache =
                state.empty() ? user_folder("XDG_CACHE_HOME", ".cache") : fs::path(state) / "cache",
            .lock_file = node_lock_file()};
}

AgentOptions NodeOptions::agent_options() const {
    AgentOptions options{
        .platforms = platforms(),
        .host = host_setup(),
        .spool = (state.empty() ? user_folder("XDG_STATE_HOME", ".local/state") : fs::path(state)) /
                 "spool"};
    if (options.platforms.empty()) {
        throw Error("this node has no platform: no g++ or clang++ on the PATH builds OpenMP code; "
                    "install one, load its module, or name it in a config file (`crosstune doctor` "
                    "says more)");
    }
    return options;
}

} // namespace crosstune::cli
