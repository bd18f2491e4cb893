#pragma once

#include "agent/backends/cuda_hip/driver/gpu_api.hpp"
#include "agent/backends/device.hpp"

namespace crosstune::backends {

/// A texture object. It reads linear memory if it has one dimension and no sampler, as
/// `tex1Dfetch` needs, and otherwise a copy in the device's own layout. Throws VariantFault.
std::shared_ptr<void> make_gpu_texture(const GpuApi& api, const TextureSource& source);

} // namespace crosstune::backends
