// The agent's config file. docs/agents.md describes it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace crosstune {

struct PlatformConfig {
    std::string name;
    std::string compiler = "g++";
    std::vector<std::string> flags{"-O3", "-march=native"};
    /// As in `0-3,8`; empty for all that the agent has.
    std::string cores;
};

struct AgentConfig {
    /// Whether each compiler on the PATH is a platform too.
    bool discover = true;
    std::vector<PlatformConfig> platforms;
    std::string origin;
};

/// Throws InputError, naming the file and the key.
AgentConfig read_config(const std::filesystem::path& file);

} // namespace crosstune
