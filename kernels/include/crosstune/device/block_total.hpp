// Combines one value from each thread of a block, for warps of 32 or 64 lanes.
#pragma once

#include <crosstune/bit_cast.hpp>
#include <crosstune/teams/scan.hpp>

namespace crosstune::detail {

/// The types that every vendor shuffles whole.
template <class T>
inline constexpr bool shuffles = false;
template <>
inline constexpr bool shuffles<int> = true;
template <>
inline constexpr bool shuffles<float> = true;
template <>
inline constexpr bool shuffles<double> = true;

template <class T>
CROSSTUNE_INLINE T shuffled_down(T value, int distance, [[maybe_unused]] int present) {
    if constexpr (shuffles<T>) {
#ifdef __HIP__
        return __shfl_down(value, distance);
#else
        return __shfl_down_sync(present < 32 ? (1U << present) - 1 : ~0U, value, distance);
#endif
    } else {
        constexpr int count = (sizeof(T) + sizeof(int) - 1) / sizeof(int);
        int words[count]{};
        CROSSTUNE_COPY(words, &value, sizeof(T));
#pragma unroll
        for (int i = 0; i < count; ++i) {
            words[i] = shuffled_down(words[i], distance, present);
        }
        CROSSTUNE_COPY(&value, words, sizeof(T));
        return value;
    }
}

/// Lane 0 gets the total. A block's last warp may have only its first `present` lanes.
template <class T, class Combine>
CROSSTUNE_INLINE T warp_total(T value, const Combine& combine, int lane, int present) {
    for (int distance = warpSize / 2; distance > 0; distance /= 2) {
        const T other = shuffled_down(value, distance, present);
        if (lane + distance < present) {
            value = combine(value, other);
        }
    }
    return value;
}

/// Every thread of the block must call it. The first then calls `use(total)`.
template <class Reduction, class Use>
CROSSTUNE_INLINE void with_block_total(typename Reduction::value value, const Reduction& by,
                                       const Use& use) {
    constexpr int most_warps = 32;
    __shared__ raw_values<typename Reduction::value, most_warps> of_warp;
    const int threads = static_cast<int>(blockDim.x * blockDim.y);
    const int thread = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
    const int lane = thread % warpSize;
    const int warp = thread / warpSize;
    const int from_here = threads - warp * warpSize;
    const int present = from_here < warpSize ? from_here : warpSize;
    value = warp_total(value, by.combine, lane, present);
    if (lane == 0) {
        of_warp[warp] = value;
    }
    __syncthreads();
    if (warp == 0) {
        value = warp_total(lane * warpSize < threads ? of_warp[lane] : by.identity, by.combine,
                           lane, present);
        if (lane == 0) {
            use(value);
        }
    }
}

} // namespace crosstune::detail
