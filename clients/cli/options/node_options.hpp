// The options of the commands that use this node's platforms.
#pragma once

#include "agent/backends/discovery.hpp"
#include "agent/daemon/agent.hpp"
#include "clients/cli/options/command.hpp"

namespace crosstune::cli {

struct NodeOptions {
    std::string config;
    std::string state;
    /// As `discover` takes it.
    std::optional<std::vector<std::string>> hosts_suffice;

    Option config_option();
    Option state_option();

    [[nodiscard]] platform::AgentConfig agent_config() const;
    [[nodiscard]] std::vector<platform::LocalPlatform> platforms() const;
    /// What to compile the kernel for, with no device. With no architecture given, this node's
    /// platforms, or else the usual GPU for the language. Throws Error if there is nothing.
    [[nodiscard]] std::vector<platform::LocalPlatform>
    targets_for(const Kernel& kernel, std::vector<std::string> architectures) const;
    /// Empty if neither the option nor the config names one.
    [[nodiscard]] std::filesystem::path state_folder() const;
    [[nodiscard]] jobs::HostSetup host_setup() const;
    /// Throws Error if the node has no platform.
    [[nodiscard]] daemon::AgentOptions agent_options() const;
};

} // namespace crosstune::cli
