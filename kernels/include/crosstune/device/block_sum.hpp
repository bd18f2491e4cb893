// Adds up one term from each thread of a block, for warps of 32 or 64 lanes.
#pragma once

#include <crosstune/config.hpp>

namespace crosstune::detail {

/// Lane 0 gets the total. A block's last warp may have only its first `present` lanes.
template <class T>
CROSSTUNE_INLINE T warp_total(T term, int lane, int present) {
    for (int distance = warpSize / 2; distance > 0; distance /= 2) {
#ifdef __HIP__
        const T other = __shfl_down(term, distance);
#else
        const T other = __shfl_down_sync(present < 32 ? (1U << present) - 1 : ~0U, term, distance);
#endif
        if (lane + distance < present) {
            term += other;
        }
    }
    return term;
}

template <class T>
CROSSTUNE_INLINE void add_atomically(T* total, T term) {
    static_assert(sizeof(T) >= 4, "on a device, a sum's result needs 32 or 64 bits");
    // The only 64-bit integer that `atomicAdd` takes; in two's complement it serves for all.
    using word = unsigned long long;
    if constexpr (sizeof(T) == sizeof(word) && requires { term % 2; }) {
        atomicAdd(reinterpret_cast<word*>(total), static_cast<word>(term));
    } else {
        atomicAdd(total, term);
    }
}

/// Every thread of the block must call it.
template <class T>
CROSSTUNE_INLINE void add_block_total(T* total, T term) {
    constexpr int most_warps = 32;
    __shared__ T of_warp[most_warps];
    const int threads = static_cast<int>(blockDim.x * blockDim.y);
    const int thread = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
    const int lane = thread % warpSize;
    const int warp = thread / warpSize;
    const int from_here = threads - warp * warpSize;
    const int present = from_here < warpSize ? from_here : warpSize;
    term = warp_total(term, lane, present);
    if (lane == 0) {
        of_warp[warp] = term;
    }
    __syncthreads();
    if (warp == 0) {
        term = warp_total(lane * warpSize < threads ? of_warp[lane] : T{}, lane, present);
        if (lane == 0) {
            add_atomically(total, term);
        }
    }
}

} // namespace crosstune::detail
