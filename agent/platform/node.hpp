// What this process may use of the machine that it runs on.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace crosstune {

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

/// For files of /proc and /sys. Trimmed, and empty if it cannot be read.
std::string read_if_present(const std::filesystem::path& path);

double load_average();

/// `0-3,8`. Throws InputError.
std::vector<int> parse_cores(std::string_view text);

/// An affinity, made ahead of time so that it can be applied between fork and exec.
class CoreMask {
public:
    explicit CoreMask(const std::vector<int>& cores);
    /// To the calling thread. An empty mask changes nothing.
    void apply() const;

private:
    std::vector<unsigned long> words_;
};

/// Runs `task(i)` on a thread pinned to `cores[i]`, for each i, and waits for all.
/// Rethrows the first exception.
void on_each_core(const std::vector<int>& cores, const std::function<void(std::size_t)>& task);

/// Calls `task(i)` for each i below `count`, in order, on as many threads as there are cores.
void share_among(const std::vector<int>& cores, std::size_t count,
                 const std::function<void(std::size_t)>& task);

} // namespace crosstune
