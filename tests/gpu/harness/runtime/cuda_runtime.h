// As much of CUDA's runtime as the algorithms use, on the harness. Device memory is closed to the
// host except during a launch or a copy, and ends at a page that is always closed.
// SIMT_LANES in the environment sets the lanes of a warp.
#pragma once

#include "tests/gpu/harness/simt.hpp"

#include <cstddef>

enum cudaError_t {
    cudaSuccess,
    cudaErrorMemoryAllocation,
    cudaErrorInvalidConfiguration,
    cudaErrorLaunchFailure
};
enum cudaMemcpyKind { cudaMemcpyDefault };

cudaError_t cudaMalloc(void** data, std::size_t bytes);
cudaError_t cudaMallocManaged(void** data, std::size_t bytes);
cudaError_t cudaFree(void* data);
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);
const char* cudaGetErrorString(cudaError_t error);

inline cudaError_t cudaStreamSynchronize(std::nullptr_t /*stream*/) { return cudaSuccess; }
inline cudaError_t cudaGetLastError() { return cudaSuccess; }

namespace simt {
cudaError_t launch(dim3 grid, dim3 block, void (*thread)(void**), void** parameters);
} // namespace simt

template <class Parameter>
cudaError_t cudaLaunchKernel(void (*global)(Parameter), dim3 grid, dim3 block, void** parameters,
                             std::size_t /*shared_bytes*/, std::nullptr_t /*stream*/) {
    void* both[]{static_cast<void*>(&global), *parameters};
    const auto thread = [](void** given) {
        simt::call(*static_cast<void (**)(Parameter)>(*given), given + 1);
    };
    return simt::launch(grid, block, thread, both);
}
