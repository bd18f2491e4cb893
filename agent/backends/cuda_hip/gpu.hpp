// The parts that the CUDA and HIP back ends share.
#pragma once

#include "agent/backends/runtime.hpp"

namespace crosstune::backends {

/// These two are for `DeviceRuntime`.
DeviceCode compile_for_gpu(const CompileRequest& request);
std::unique_ptr<Device> open_gpu(const platform::DeviceInfo& info);

/// Fills in the compiler's version. `newest` is the highest major version that will do, or 0.
void describe_gpu_compiler(platform::DeviceInfo& device, int newest);

/// Under `standard/`, headers for NVRTC and hipRTC, which cannot read the host's. Under `last/`,
/// those to use where the vendor's own are not installed, and the other vendor's names.
Files stand_in_headers(Backend backend);

/// What compiles for a GPU's architecture where there is no such device. Throws InputError.
platform::LocalPlatform platform_for_architecture(const platform::Node& node,
                                                  const std::string& architecture);

/// The architecture to check a kernel for where no platform can. Nothing if it does not run on
/// GPUs.
std::optional<std::string> usual_architecture(Language language);

/// Lets the device call those functions of the code that have no annotation, as NVRTC's
/// `-default-device` does.
std::string as_device_code(Backend backend, const std::string& code);

/// The second number of the launch bounds that leave room for so many blocks of so many threads on
/// a multiprocessor.
std::int64_t least_resident(Backend backend, std::int64_t threads, std::int64_t blocks);

} // namespace crosstune::backends
