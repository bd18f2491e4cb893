// Ways to tell that a device was busy with others' work, or was throttled.
#pragma once

#include "system/processes/process.hpp"

#include <functional>

namespace crosstune::monitor {

enum class Disturbance : std::uint8_t { none, busy, throttled };

/// Tells of the time since it was last called. What it cannot read is no disturbance.
using Gauge = std::function<Disturbance()>;

/// Time stolen by a hypervisor, and throttling by a control group or for heat.
/// `root` holds `proc` and `sys`.
Gauge core_gauge(const std::vector<int>& cores, const std::filesystem::path& root = "/");

/// Other processes on an NVIDIA card, and slowdowns for heat or by the power supply, at the moment
/// of the call. `has_worker` says whether a process of ours is on the card then.
Gauge nvidia_gauge(const std::string& library, const std::string& uuid, bool has_worker);

/// An executor sets this metric to 1 on samples whose threads had to share their cores.
inline constexpr const char* crowded_metric = "crowded";

/// How long this process's threads, though ready, have waited for a core since this was made.
class CoreWaits {
public:
    CoreWaits();
    /// False with more running threads than cores, as those wait for each other.
    [[nodiscard]] bool were_crowded(std::size_t cores) const;

private:
    struct Times {
        double running_ns = 0;
        double waiting_ns = 0;
    };
    static std::map<std::string, Times> read();

    std::map<std::string, Times> before_;
    Clock::time_point start_;
};

/// Whether the cores, busy for `busy` while a program ran, did much besides running it.
bool was_crowded(const Finished& program, Seconds busy, std::size_t cores);

} // namespace crosstune::monitor
