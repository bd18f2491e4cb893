// What processes and cores have used, as /proc tells it.
#pragma once

#include "system/processes/process.hpp"

namespace crosstune::inline system {

std::vector<int> members_of_group(int group);

/// Pages in memory, not addresses: drivers and sanitizers reserve terabytes of those.
/// What the processes map from files is taken to be the same in all.
std::int64_t resident_bytes(const std::vector<int>& processes);

/// With that of the children it has waited for. The process may have ended, if it is not reaped.
Seconds cpu_time_of(int process);

/// Summed over some cores, since the node started. It moves in steps of 10 ms.
struct CoreTimes {
    Seconds busy{};
    /// What a hypervisor gave to other machines.
    Seconds stolen{};
    Seconds all{};
};

CoreTimes core_times(const std::vector<int>& cores,
                     const std::filesystem::path& stat = "/proc/stat");

} // namespace crosstune::inline system
