#include "agent/platform/node/node.hpp"

#include "agent/platform/node/allocation.hpp"
#include "system/errors.hpp"
#include "system/file.hpp"
#include "system/text.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <map>

namespace crosstune::platform {
namespace {

namespace fs = std::filesystem;

std::string processor_name(const std::string& machine) {
    std::map<std::string, std::string> fields;
    for (const std::string& line : split(read_if_present("/proc/cpuinfo"), '\n')) {
        if (const std::size_t colon = line.find(':'); colon != std::string::npos) {
            fields.emplace(trim(line.substr(0, colon)), trim(line.substr(colon + 1)));
        }
    }
    for (const char* key : {"model name", "cpu"}) {
        if (fields.contains(key)) {
            return fields[key];
        }
    }
    return trim(fmt::format("{} {} {}", machine, fields["CPU implementer"], fields["CPU part"]));
}

template <class T>
void tighten(std::optional<T>& limit, std::optional<T> found) {
    if (found && *found > 0 && (!limit || *found < *limit)) {
        limit = found;
    }
}

void read_limits(const fs::path& group, ControlGroupLimits& limits) {
    std::vector<std::string> quota = split(read_if_present(group / "cpu.max"), ' ');
    if (quota.size() != 2) {
        quota = {read_if_present(group / "cpu.cfs_quota_us"),
                 read_if_present(group / "cpu.cfs_period_us")};
    }
    const auto share = parse_real(quota[0]);
    const auto period = parse_real(quota[1]);
    if (share && period) {
        tighten(limits.cores, std::optional(*share / *period));
    }
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
        tighten(limits.memory_bytes, parse_integer(read_if_present(group / file)));
    }
}

} // namespace

std::vector<fs::path> control_groups(const std::string& membership, const fs::path& root) {
    std::vector<fs::path> groups;
    for (const std::string& line : split(membership, '\n')) {
        const std::vector<std::string> fields = split(line, ':');
        if (fields.size() < 3) {
            continue;
        }
        fs::path group = root / fields[1];
        const std::size_t path_start = fields[0].size() + fields[1].size() + 2;
        for (const std::string& part : split(line.substr(path_start), '/')) {
            groups.push_back(group /= part);
        }
    }
    return groups;
}

ControlGroupLimits control_group_limits(const std::string& membership, const fs::path& root) {
    ControlGroupLimits limits;
    for (const fs::path& group : control_groups(membership, root)) {
        read_limits(group, limits);
    }
    return limits;
}

Node inspect_node() {
    utsname system{};
    ::uname(&system);
    Node node{.name = system.nodename,
              .processor = processor_name(system.machine),
              .cores = affinity(),
              .memory_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE)};
    const auto limits =
        control_group_limits(read_if_present("/proc/self/cgroup"), "/sys/fs/cgroup");
    if (limits.cores) {
        // More threads than the quota would be throttled, and the timings would show that.
        node.cores.resize(
            std::clamp<std::size_t>(static_cast<std::size_t>(*limits.cores), 1, node.cores.size()));
    }
    node.memory_bytes = std::min(node.memory_bytes, limits.memory_bytes.value_or(INT64_MAX));
    keep_to_allocation(node, own_environment());
    return node;
}

} // namespace crosstune::platform
