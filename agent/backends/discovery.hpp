// Finds the platforms of this node.
#pragma once

#include "agent/platform/config.hpp"
#include "agent/platform/local_platform.hpp"
#include "agent/platform/node/node.hpp"

namespace crosstune::backends {

struct Discovery {
    std::vector<platform::LocalPlatform> platforms;
    /// Why a compiler or a back end that was tried gave no platform.
    std::map<Backend, std::vector<std::string>> obstacles;
};

/// Each configured platform, and those that the compilers on the PATH and the devices give. Throws
/// InputError if a configured one cannot be used.
/// Looking for devices takes a second or more. With `hosts_suffice` it is done only if one of those
/// names is no platform of the host.
Discovery discover(const platform::Node& node, const platform::AgentConfig& config,
                   const std::optional<std::vector<std::string>>& hosts_suffice = {});

} // namespace crosstune::backends
