// What this process may use of the machine that it runs on.
#pragma once

#include "system/file.hpp"
#include "system/processes/cores.hpp"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace crosstune::platform {

struct Node {
    std::string name;
    std::string processor;
    /// The CPU affinity, cut down to the control group's CPU quota and to Slurm's allocation.
    std::vector<int> cores;
    /// Physical memory, or the limit of either if that is lower.
    std::int64_t memory_bytes = 0;
};

Node inspect_node();

struct ControlGroupLimits {
    std::optional<double> cores;
    std::optional<std::int64_t> memory_bytes;
};

/// The folders of a process's groups and of all above them, for cgroup v1 and v2.
/// `membership` is the text of /proc/self/cgroup, and `root` is where the groups are mounted.
std::vector<std::filesystem::path> control_groups(const std::string& membership,
                                                  const std::filesystem::path& root);

/// The tightest among those.
ControlGroupLimits control_group_limits(const std::string& membership,
                                        const std::filesystem::path& root);

} // namespace crosstune::platform
