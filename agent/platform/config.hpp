// The agent's config file. docs/agents.md describes it.
#pragma once

#include "schema/platform.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace crosstune::platform {

struct PlatformConfig {
    std::string name;
    Backend backend = host_backend;
    /// For the host. On `cuda`, `hip` and `opencl` it builds only references and checks.
    std::string compiler = "g++";
    std::vector<std::string> flags{"-O3", "-march=native"};
    /// As in `0-3,8`; empty for all that the agent has.
    std::string cores;
    /// By default, the gfortran beside a g++.
    std::string fortran;
    /// One of the back end's visible devices, from 0; by default, each.
    std::optional<int> device;
    std::vector<std::string> device_flags;
    /// Commands for bash, whose environment everything on the platform then gets.
    std::string setup;
    /// Goes before each program that runs on the platform's cores or device.
    std::vector<std::string> launcher;
};

/// Each has a default.
struct AgentLimits {
    std::optional<double> spool_mib;
    std::optional<double> cache_mib;
    std::optional<double> worker_memory_mib;
    std::optional<double> worker_output_mib;
};

struct AgentConfig {
    /// Whether each compiler on the PATH, and each device, gives a platform too.
    bool discover = true;
    std::vector<PlatformConfig> platforms;
    std::string origin;

    /// As the options of these names. Paths are taken from the file's folder.
    std::string server;
    std::string token_file;
    std::string ca_file;
    bool plain_http = false;
    std::string state;
    std::string label;
    std::vector<std::string> kernels;
    double idle_exit_s = 0;
    double drain_s = 0;
    AgentLimits limits;
};

/// Throws InputError, naming the file and the key.
AgentConfig read_config(const std::filesystem::path& file);

} // namespace crosstune::platform
