#pragma once

#include "agent/platform/local_platform.hpp"
#include "agent/platform/locks/core_lock.hpp"

namespace crosstune::platform {

/// The node-wide locks on a platform's cores and device. Each call throws Interrupted.
class PlatformLocks {
public:
    PlatformLocks(const std::filesystem::path& lock_file, const LocalPlatform& local);

    void hold_for_compiling(const std::stop_token& stop);
    /// Holds the GPU alone. One that times itself still shares the cores, as it waits busily on
    /// one.
    void hold_for_timing(const std::stop_token& stop);
    /// For a program that may use both.
    void hold_everything(const std::stop_token& stop);
    void release();

    [[nodiscard]] Seconds waited() const;

private:
    void hold(Hold cores, const std::stop_token& stop);

    CoreLock cores_;
    Hold timing_hold_;
    std::optional<CoreLock> device_;
};

} // namespace crosstune::platform
