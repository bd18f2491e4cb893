// The two ways to compile for a GPU, and what they share.
#pragma once

#include "agent/backends/device_code.hpp"

namespace crosstune::backends {

/// With NVRTC or hipRTC.
DeviceCode compile_at_run_time(const CompileRequest& request);
/// With nvcc or hipcc.
DeviceCode compile_with_vendor(const CompileRequest& request);

struct TargetedFlags {
    std::vector<std::string> flags;
    std::string architecture;
};

/// Takes out the flags that name an architecture, since the device decides that. Only a variety of
/// the device's own is kept, as sm_90a is of sm_90.
TargetedFlags for_architecture(const std::vector<std::string>& flags, const std::string& device);

/// Keeps the entries that the request names, each by its symbol, and the portable library's
/// launches. Throws CompileFailure if a name is no kernel's.
void name_entries(DeviceCode& code, const std::vector<std::string>& names,
                  const std::vector<std::string>& symbols);

} // namespace crosstune::backends
