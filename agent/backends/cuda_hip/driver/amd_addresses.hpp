// Which of the node's AMD cards a device is. Neither runtime says it whole: OpenCL leaves out the
// PCI domain, which alone parts an MI300A node's cards, and HIP before ROCm 6.2 the function, which
// parts an MI300's partitions.
#pragma once

#include "agent/platform/device_info.hpp"
#include "system/processes/process.hpp"

namespace crosstune::backends {

/// They choose among the devices that ROCR_VISIBLE_DEVICES leaves. OpenCL reads only the last.
inline constexpr std::array hip_visibility_variables{"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
                                                     "GPU_DEVICE_ORDINAL"};

/// What ROCR_VISIBLE_DEVICES calls the back end's device at this place: a number, or a UUID.
std::string rocr_name_of(std::size_t ordinal, const Environment& environment, Backend backend);

/// Takes a runtime's devices in its order, with the PCI addresses that it gave as their ids, and
/// gives each the whole address from the kernel driver's list. Where that list does not fit them,
/// those with one address get a number after it, as in `0000:01:00.0#2`.
void complete_amd_addresses(std::vector<platform::DeviceInfo*> devices);

} // namespace crosstune::backends
