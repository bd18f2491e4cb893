#include "clients/cli/options/node_options.hpp"

#include "agent/backends/cuda_hip/gpu.hpp"
#include "agent/platform/locks/core_lock.hpp"
#include "clients/node/locations.hpp"
#include "tuner/kernel/backends.hpp"

#include <fmt/core.h>

#include <set>

namespace crosstune::cli {

namespace {

namespace fs = std::filesystem;

constexpr std::int64_t default_output_bytes = std::int64_t{1024} << 20;

std::int64_t bytes_or(std::optional<double> mib, std::int64_t usual) {
    return mib ? static_cast<std::int64_t>(*mib * (1 << 20)) : usual;
}

} // namespace

Option NodeOptions::config_option() {
    return {"--config", "FILE",
            "The node's platforms, limits and so on (CROSSTUNE_CONFIG; default "
            "~/.config/crosstune/agent.json)",
            &config};
}

Option NodeOptions::state_option() {
    return {"--state", "DIR",
            "For the spool and the compile cache (default: under ~/.local/state and ~/.cache)",
            &state};
}

platform::AgentConfig NodeOptions::agent_config() const {
    const std::string named = node::given_or(config, "CROSSTUNE_CONFIG");
    const fs::path file = named.empty()
                              ? node::user_folder("XDG_CONFIG_HOME", ".config") / "agent.json"
                              : fs::path(named);
    return named.empty() && !fs::exists(file) ? platform::AgentConfig{}
                                              : platform::read_config(file);
}

std::vector<platform::LocalPlatform> NodeOptions::platforms() const {
    const platform::Node node = platform::inspect_node();
    const platform::AgentConfig settings = agent_config();
    std::vector<platform::LocalPlatform> found =
        backends::discover(node, settings, hosts_suffice).platforms;
    for (platform::LocalPlatform& local : found) {
        // The rest of the memory is for the agent, and for the time between two looks at a worker.
        local.limits = {bytes_or(settings.limits.worker_memory_mib, node.memory_bytes / 20 * 19),
                        bytes_or(settings.limits.worker_output_mib, default_output_bytes)};
    }
    return found;
}

fs::path NodeOptions::state_folder() const { return state.empty() ? agent_config().state : state; }

jobs::HostSetup NodeOptions::host_setup() const {
    const fs::path folder = state_folder();
    if (!folder.empty()) {
        for (const char* own : {"cache", "spool", "slurm"}) {
            make_private(folder / own);
        }
    }
    return {.node = platform::inspect_node().name,
            .cache =
                folder.empty() ? node::user_folder("XDG_CACHE_HOME", ".cache") : folder / "cache",
            .lock_file = platform::node_lock_file()};
}

std::vector<platform::LocalPlatform>
NodeOptions::targets_for(const Kernel& kernel, std::vector<std::string> architectures) const {
    std::vector<platform::LocalPlatform> targets;
    if (architectures.empty()) {
        std::set<std::string> seen;
        for (const platform::LocalPlatform& local : platforms()) {
            if (is_meant_for(kernel, local.platform) &&
                seen.insert(identity_of(local.platform)).second) {
                targets.push_back(local);
            }
        }
        const auto usual = backends::usual_architecture(kernel.language);
        if (targets.empty() && !usual) {
            throw Error(fmt::format(
                "no platform of this node can compile {}; see `crosstune doctor`", kernel.name));
        }
        if (targets.empty()) {
            architectures = {*usual};
        }
    }
    for (const std::string& architecture : architectures) {
        targets.push_back(
            backends::platform_for_architecture(platform::inspect_node(), architecture));
        if (const auto obstacle = obstacle_on(kernel, targets.back().platform)) {
            throw InputError(fmt::format("--arch {}: {}", architecture, *obstacle));
        }
    }
    return targets;
}

daemon::AgentOptions NodeOptions::agent_options() const {
    const fs::path folder = state_folder();
    const platform::AgentLimits limits = agent_config().limits;
    daemon::AgentOptions options{
        .platforms = platforms(),
        .host = host_setup(),
        .spool = (folder.empty() ? node::user_folder("XDG_STATE_HOME", ".local/state") : folder) /
                 "spool",
        .spool_bytes = bytes_or(limits.spool_mib, daemon::default_spool_bytes),
        .cache_bytes = bytes_or(limits.cache_mib, build::default_cache_bytes)};
    if (options.platforms.empty()) {
        throw Error("this node has no platform: no g++ or clang++ on the PATH builds OpenMP code; "
                    "install one, load its module, or name it in a config file (`crosstune doctor` "
                    "says more)");
    }
    return options;
}

} // namespace crosstune::cli
