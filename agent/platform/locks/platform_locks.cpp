#include "agent/platform/locks/platform_locks.hpp"

#include "system/hash.hpp"

namespace crosstune::platform {

PlatformLocks::PlatformLocks(const std::filesystem::path& lock_file, const LocalPlatform& local)
    : cores_(lock_file, local.cores),
      timing_hold_(local.times_itself() ? Hold::shared : Hold::alone) {
    if (local.is_discrete()) {
        const std::string name = "crosstune-device-" + sha256(local.device->id).substr(0, 16);
        device_.emplace(lock_file.parent_path() / (name + ".lock"), std::vector{0},
                        local.device->name);
    }
}

void PlatformLocks::hold_for_compiling(const std::stop_token& stop) {
    release();
    cores_.acquire(Hold::shared, stop);
}

void PlatformLocks::hold_for_timing(const std::stop_token& stop) { hold(timing_hold_, stop); }

void PlatformLocks::hold_everything(const std::stop_token& stop) { hold(Hold::alone, stop); }

/// Always the device first, so that no two holders wait for each other.
void PlatformLocks::hold(Hold cores, const std::stop_token& stop) {
    if (device_ && device_->hold() == Hold::none) {
        cores_.release();
        device_->acquire(Hold::alone, stop);
    }
    cores_.acquire(cores, stop);
}

void PlatformLocks::release() {
    cores_.release();
    if (device_) {
        device_->release();
    }
}

Seconds PlatformLocks::waited() const {
    return cores_.waited() + (device_ ? device_->waited() : Seconds{});
}

} // namespace crosstune::platform
