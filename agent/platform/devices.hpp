// Finds a node's devices, through a child process.
#pragma once

#include "agent/platform/local_platform.hpp"

namespace crosstune::platform {

/// Those that the platform's environment and launcher leave visible. Each MIG slice is a device.
DeviceList find_devices(Backend backend, const LocalPlatform& local);

} // namespace crosstune::platform
