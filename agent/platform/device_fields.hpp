// The JSON of a device, for source files only.
#pragma once

#include "agent/platform/device_info.hpp"
#include "schema/json/json_mapping.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(platform::DeviceLimits, threads, block, grid, threads_along, shared_bytes)
CROSSTUNE_FIELDS(platform::DeviceInfo, backend, id, name, architecture, driver, compiler_major,
                 compiler_version, is_cpu, units, memory_bytes, cache_bytes, reports_last_cache,
                 limits, is_exclusive)

} // namespace crosstune
