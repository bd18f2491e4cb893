// Finds the OpenMP host platforms of this node.
#pragma once

#include "agent/config.hpp"
#include "agent/node.hpp"
#include "schema/platform.hpp"

namespace crosstune {

/// A platform, with what it takes to use it on this node.
struct LocalPlatform {
    Platform platform;
    std::string compiler_path;
    std::string compiler_version;
    /// Changes whenever the compiler could generate different code.
    std::string compiler_fingerprint;
    std::vector<int> cores;
};

/// Each compiler on the PATH that can build OpenMP code, and each configured platform.
/// Throws InputError if a configured one cannot be used.
std::vector<LocalPlatform> find_platforms(const Node& node, const AgentConfig& config);

/// `AMD EPYC 7763 64-Core Processor` gives `epyc-7763`.
std::string short_processor_name(std::string_view processor);

} // namespace crosstune
