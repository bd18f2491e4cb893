// The hardware that an application's launch runs on.
#pragma once

#include "agent/profiler/counter_source.hpp"
#include "system/interface.hpp"

#include <crosstune/profiled_launch.hpp>

#include <span>

namespace crosstune::profiler {

/// Any thread may use it.
class LaunchDevice : public Interface {
public:
    /// Does the launch exactly once, waits for it, and returns its time in nanoseconds. By default
    /// that is the host's.
    [[nodiscard]] virtual std::optional<double> run(const profiled_launch& launch) const;

    [[nodiscard]] virtual std::unique_ptr<CounterSource> make_source() const = 0;

    /// Copies the regions, and returns what puts them back. Both throw CountingFailed.
    [[nodiscard]] virtual std::function<void()> shadow(std::span<const region> regions) const;

    /// Whether a launch takes longer while it is counted.
    [[nodiscard]] virtual bool slowed_by_counting() const { return false; }
};

/// It lasts as long as the process. Throws Error if the launch cannot be profiled at all.
const LaunchDevice& device_of(const profiled_launch& launch);

/// The calling thread's device: null for a target launch with no CUDA context. Throws as
/// `device_of` does.
const LaunchDevice* gpu_device(const launch_place& place);

/// On the steady clock.
std::int64_t now_ns();

} // namespace crosstune::profiler
