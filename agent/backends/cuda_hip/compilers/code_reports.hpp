// Reads the functions of compiled GPU code, and what each needs, with no device.
#pragma once

#include "agent/backends/device_code.hpp"

namespace crosstune::backends {

/// From the PTX, and the log of `ptxas -v`. With no PTX they have no parameters.
std::vector<DeviceEntry> nvidia_entries(const std::string& ptx, const std::string& log);

/// From the metadata note of a code object. Throws Error if it has none.
std::vector<DeviceEntry> amd_entries(const std::string& code_object);
/// Those of the code object inside a shared library. None if that is compressed.
std::vector<DeviceEntry> amd_entries_within(const std::string& library);

/// The symbol of the function whose address the variable starts with. Empty if there is none.
std::string amd_function_in(const std::string& code_object, const std::string& variable);

} // namespace crosstune::backends
