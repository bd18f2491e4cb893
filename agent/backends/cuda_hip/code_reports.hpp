// Reads the functions of compiled GPU code, and what each needs, with no device.
#pragma once

#include "agent/backends/device_code.hpp"

namespace crosstune::backends {

/// From the PTX, and the log of `ptxas -v`.
std::vector<DeviceEntry> nvidia_entries(const std::string& ptx, const std::string& log);

/// From the metadata note of a code object. Throws Error if it has none.
std::vector<DeviceEntry> amd_entries(const std::string& code_object);

} // namespace crosstune::backends
