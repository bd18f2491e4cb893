#include "agent/monitor/gauges.hpp"
#include "agent/platform/node/node.hpp"
#include "system/processes/process_usage.hpp"
#include "system/text.hpp"

#include <dirent.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>

namespace crosstune::monitor {
namespace {

namespace fs = std::filesystem;

/// Of the time of a thread, or of all the cores.
constexpr double tolerated_share = 0.1;
/// Waking a core from its sleep can take this long.
constexpr double tolerated_wait_ns = 200e3;
/// /proc counts in ticks of 10 ms, and each end of a span can be off by one.
constexpr Seconds tick_error{0.025};

/// The number that a file holds, or that follows `nr_throttled` in it.
std::optional<std::int64_t> throttle_count(const fs::path& file) {
    constexpr std::string_view key = "nr_throttled ";
    for (const std::string& line : split(read_if_present(file), '\n')) {
        if (const auto count = parse_integer(line.substr(line.starts_with(key) ? key.size() : 0))) {
            return count;
        }
    }
    return std::nullopt;
}

std::vector<fs::path> throttle_counters(const std::vector<int>& cores, const fs::path& root) {
    std::vector<fs::path> files;
    for (const fs::path& group : platform::control_groups(
             read_if_present(root / "proc/self/cgroup"), root / "sys/fs/cgroup")) {
        files.push_back(group / "cpu.stat");
    }
    for (const int core : cores) {
        files.push_back(
            root /
            fmt::format("sys/devices/system/cpu/cpu{}/thermal_throttle/core_throttle_count", core));
    }
    std::erase_if(files, [](const fs::path& file) { return !throttle_count(file); });
    return files;
}

} // namespace

Gauge core_gauge(const std::vector<int>& cores, const fs::path& root) {
    return [cores, stat = root / "proc/stat", counters = throttle_counters(cores, root),
            throttles = std::int64_t{0}, times = CoreTimes{}]() mutable {
        const std::int64_t throttles_before = std::exchange(throttles, 0);
        for (const fs::path& file : counters) {
            throttles += throttle_count(file).value_or(0);
        }
        const CoreTimes before = std::exchange(times, core_times(cores, stat));
        if (throttles > throttles_before) {
            return Disturbance::throttled;
        }
        return times.stolen - before.stolen >
                       std::max(tick_error, tolerated_share * (times.all - before.all))
                   ? Disturbance::busy
                   : Disturbance::none;
    };
}

std::map<std::string, CoreWaits::Times> CoreWaits::read() {
    std::map<std::string, Times> threads;
    const std::unique_ptr<DIR, int (*)(DIR*)> all(::opendir("/proc/self/task"), ::closedir);
    while (const dirent* entry = all ? ::readdir(all.get()) : nullptr) {
        const std::string id = entry->d_name;
        if (id.starts_with('.')) {
            continue;
        }
        if (const auto fields = split(read_if_present("/proc/self/task/" + id + "/schedstat"), ' ');
            fields.size() > 1) {
            threads[id] = {parse_real(fields[0]).value_or(0), parse_real(fields[1]).value_or(0)};
        }
    }
    return threads;
}

CoreWaits::CoreWaits() : before_(read()), start_(Clock::now()) {}

bool CoreWaits::were_crowded(std::size_t cores) const {
    const std::chrono::duration<double, std::nano> span = Clock::now() - start_;
    std::size_t running = 0;
    double longest_ns = 0;
    for (const auto& [id, now] : read()) {
        const auto found = before_.find(id);
        const Times before = found == before_.end() ? Times{} : found->second;
        running += now.running_ns > before.running_ns || now.waiting_ns > before.waiting_ns ? 1 : 0;
        longest_ns = std::max(longest_ns, now.waiting_ns - before.waiting_ns);
    }
    return running <= cores &&
           longest_ns > std::max(tolerated_wait_ns, tolerated_share * span.count());
}

bool was_crowded(const Finished& program, Seconds busy, std::size_t cores) {
    return busy - program.cpu_time >
           static_cast<double>(cores) * std::max(tick_error, tolerated_share * program.took);
}

} // namespace crosstune::monitor
