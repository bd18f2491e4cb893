#pragma once

#include "tuner/kernel/device_program.hpp"

namespace crosstune::platform {

struct DeviceLimits {
    std::int64_t threads = 1024;
    std::vector<std::int64_t> block{1024, 1024, 64};
    std::vector<std::int64_t> grid{INT32_MAX, 65535, 65535};
    /// Of the whole grid, along one axis.
    std::int64_t threads_along = INT64_MAX;
    std::int64_t shared_bytes = INT64_MAX;
};

/// A CUDA, HIP or OpenCL device.
struct DeviceInfo {
    Backend backend = Backend::unknown;
    /// Tells it from the node's other devices, whichever of them are visible.
    std::string id;
    std::string name;
    /// `sm_90`, `gfx90a`, or the name of an OpenCL implementation.
    std::string architecture;
    std::string driver;
    /// 0 where any version of the compiler will do.
    int compiler_major = 0;
    std::string compiler_version;
    bool is_cpu = false;
    /// Multiprocessors, or compute units.
    int units = 0;
    std::int64_t memory_bytes = 0;
    std::int64_t cache_bytes = 0;
    /// HIP does not report the cache behind the L2, nor OpenCL always the L2.
    bool reports_last_cache = false;
    DeviceLimits limits;
    /// Only one process at a time can have a context on it.
    bool is_exclusive = false;
};

inline bool is_nvidia(const DeviceInfo& device) {
    return device.id.starts_with("GPU-") || device.id.starts_with("MIG-");
}

/// What a node has of one back end.
struct DeviceList {
    std::vector<DeviceInfo> devices;
    /// Why there are none.
    std::string obstacle;
};

/// Why it cannot be launched, or nothing.
std::optional<std::string> beyond_limits(const Geometry& geometry, const DeviceLimits& limits);

} // namespace crosstune::platform
