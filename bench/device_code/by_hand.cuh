// For kernels of the suite as one writes them by hand: with restricted pointers, 32-bit indices and
// loops that stride over the grid.
#pragma once

#ifdef __HIP__
#define SHUFFLE_DOWN(value, distance) __shfl_down(value, distance)
#else
#define SHUFFLE_DOWN(value, distance) __shfl_down_sync(~0U, value, distance)
#endif

__device__ inline void add_block(double* total, double value) {
    __shared__ double of_warp[32];
    const int thread = threadIdx.y * blockDim.x + threadIdx.x;
    for (int distance = warpSize / 2; distance > 0; distance /= 2) {
        value += SHUFFLE_DOWN(value, distance);
    }
    if (thread % warpSize == 0) {
        of_warp[thread / warpSize] = value;
    }
    __syncthreads();
    if (thread == 0) {
        for (int warp = 1; warp * warpSize < blockDim.x * blockDim.y; ++warp) {
            value += of_warp[warp];
        }
        atomicAdd(total, value);
    }
}

/// Calls `body(offset)` at this thread's interior points.
template <class Body>
__device__ inline void for_interior(int ni, int nj, int nk, Body body) {
    for (int i = 1 + blockIdx.z; i < ni - 1; i += gridDim.z) {
        for (int j = 1 + blockIdx.y * blockDim.y + threadIdx.y; j < nj - 1;
             j += gridDim.y * blockDim.y) {
            for (int k = 1 + blockIdx.x * blockDim.x + threadIdx.x; k < nk - 1;
                 k += gridDim.x * blockDim.x) {
                body((i * nj + j) * nk + k);
            }
        }
    }
}
