#include "agent/monitor/gauges.hpp"
#include "agent/platform/node/node.hpp"
#include "agent/platform/nvml.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace crosstune::monitor {
namespace {

/// The hardware's slowdown, both thermal ones, and the power brake. The power cap is left out: a
/// card at full load is meant to run at it.
constexpr unsigned long long slowdowns = 0x8 | 0x20 | 0x40 | 0x80;

/// nvmlProcessInfo_t
struct CardProcess {
    unsigned int pid;
    unsigned long long used_bytes;
    unsigned int gpu_instance;
    unsigned int compute_instance;
};

bool is_throttled(const platform::Nvml& card) {
    // Later drivers have renamed it.
    for (const char* name :
         {"nvmlDeviceGetCurrentClocksEventReasons", "nvmlDeviceGetCurrentClocksThrottleReasons"}) {
        try {
            unsigned long long reasons = 0;
            card.ask(name, &reasons);
            return (reasons & slowdowns) != 0;
        } catch (const Error& error) {
            spdlog::debug("{}", error.what());
        }
    }
    return false;
}

/// Workers that wait for their turn keep their contexts, and under MPS its server stands for ours.
bool is_ours(const CardProcess& process) {
    const std::string name = read_if_present(fmt::format("/proc/{}/comm", process.pid));
    return name == "crosstune" || name == "nvidia-cuda-mps";
}

bool has_others(const platform::Nvml& card, bool has_worker) {
    std::vector<CardProcess> processes(256);
    auto count = static_cast<unsigned int>(processes.size());
    try {
        card.ask("nvmlDeviceGetComputeRunningProcesses_v3", &count, processes.data());
    } catch (const Error& error) {
        spdlog::debug("{}", error.what());
        return false;
    }
    processes.resize(std::min<std::size_t>(count, processes.size()));
    const auto ours = std::ranges::count_if(processes, is_ours);
    // In a container the ids are the host's, and not even our own worker can be recognised.
    return ours < std::ssize(processes) && (ours > 0 || !has_worker);
}

} // namespace

Gauge nvidia_gauge(const std::string& library, const std::string& uuid, bool has_worker) {
    try {
        return [card = std::make_shared<platform::Nvml>(library, uuid), has_worker] {
            return is_throttled(*card)             ? Disturbance::throttled
                   : has_others(*card, has_worker) ? Disturbance::busy
                                                   : Disturbance::none;
        };
    } catch (const Error& error) {
        spdlog::info("a busy or throttled card will not be noticed: {}", error.what());
        return [] { return Disturbance::none; };
    }
}

} // namespace crosstune::monitor
