#include "agent/platform/node.hpp"

#include "agent/platform/allocation.hpp"
#include "system/errors.hpp"
#include "system/file.hpp"
#include "system/text.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <set>
#include <thread>

namespace crosstune {
namespace {

namespace fs = std::filesystem;

constexpr int max_cores = 8192;
constexpr int word_bits = 8 * sizeof(unsigned long);

std::vector<int> affinity() {
    std::vector<unsigned long> words(max_cores / word_bits);
    if (::sched_getaffinity(0, max_cores / 8, reinterpret_cast<cpu_set_t*>(words.data())) != 0) {
        throw_system_error("cannot read the CPU affinity");
    }
    std::vector<int> cores;
    for (int core = 0; core < max_cores; ++core) {
        if ((words[core / word_bits] >> (core % word_bits) & 1) != 0) {
            cores.push_back(core);
        }
    }
    return cores;
}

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

std::string read_if_present(const fs::path& path) {
    try {
        return trim(read_file(path));
    } catch (const Error&) {
        return {};
    }
}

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

double load_average() {
    double load = 0;
    ::getloadavg(&load, 1);
    return load;
}

std::vector<int> parse_cores(std::string_view text) {
    std::set<int> cores;
    for (const std::string& item : split(text, ',')) {
        const std::vector<std::string> ends = split(item, '-');
        const auto first = parse_integer(ends.front());
        const auto last = parse_integer(ends.back());
        if (ends.size() > 2 || !first || !last || *first > *last || *last >= max_cores) {
            throw InputError(
                fmt::format(R"("{}" is not a list of core numbers such as 0-3,8)", text));
        }
        for (auto core = static_cast<int>(*first); core <= *last; ++core) {
            cores.insert(core);
        }
    }
    return {cores.begin(), cores.end()};
}

CoreMask::CoreMask(const std::vector<int>& cores)
    : words_(cores.empty() ? 0 : max_cores / word_bits) {
    for (const int core : cores) {
        words_.at(core / word_bits) |= 1UL << (core % word_bits);
    }
}

void CoreMask::apply() const {
    if (!words_.empty()) {
        ::sched_setaffinity(0, max_cores / 8, reinterpret_cast<const cpu_set_t*>(words_.data()));
    }
}

void on_each_core(const std::vector<int>& cores, const std::function<void(std::size_t)>& task) {
    std::vector<std::exception_ptr> faults(cores.size());
    {
        std::vector<std::jthread> threads;
        threads.reserve(cores.size());
        for (std::size_t i = 0; i < cores.size(); ++i) {
            threads.emplace_back([&, i] {
                try {
                    CoreMask({cores[i]}).apply();
                    task(i);
                } catch (...) {
                    faults[i] = std::current_exception();
                }
            });
        }
    }
    for (const std::exception_ptr& fault : faults) {
        if (fault) {
            std::rethrow_exception(fault);
        }
    }
}

void share_among(const std::vector<int>& cores, std::size_t count,
                 const std::function<void(std::size_t)>& task) {
    std::atomic<std::size_t> next = 0;
    on_each_core(cores, [&](std::size_t) {
        for (std::size_t i = next++; i < count; i = next++) {
            task(i);
        }
    });
}

} // namespace crosstune
