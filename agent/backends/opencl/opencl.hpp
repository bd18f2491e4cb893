// The parts of the OpenCL back end, for its `DeviceRuntime`.
#pragma once

#include "agent/backends/device.hpp"

namespace crosstune::backends {

DeviceCode compile_for_opencl(const CompileRequest& request);
std::unique_ptr<Device> open_opencl_device(const platform::DeviceInfo& info);

} // namespace crosstune::backends
