// The threads of a GPU block as a team, for warps of 32 or 64 lanes. Unlike device/block_total.hpp
// it takes any type and operation, and uses no atomics, so a result is the same every time.
#pragma once

#include <crosstune/algorithms/backends/team.hpp>

namespace crosstune::detail {

class block_team {
public:
    CROSSTUNE_INLINE static int rank() { return static_cast<int>(threadIdx.x); }
    CROSSTUNE_INLINE static int size() { return static_cast<int>(blockDim.x); }

    template <class T, class Operation>
    CROSSTUNE_INLINE static T combine(T value, const Operation& operation) {
        // Bytes, since shared memory runs no constructors.
        alignas(T) __shared__ unsigned char bytes[most_warps * sizeof(T)];
        T* of_warp = reinterpret_cast<T*>(bytes);
        value = share_warp_totals(of_warp, value, operation);
        if (rank() == 0) {
            for (int other = 1; other < warps(); ++other) {
                value = operation(value, of_warp[other]);
            }
        }
        __syncthreads();
        return value;
    }

    template <class T>
    CROSSTUNE_INLINE static running_count<T> count(T own) {
        __shared__ T of_warp[most_warps];
        const T from_here = share_warp_totals(of_warp, own, [](T a, T b) { return a + b; });
        running_count<T> counted{-from_here, 0};
        for (int other = 0; other < warps(); ++other) {
            counted.before += other <= warp() ? of_warp[other] : 0;
            counted.all += of_warp[other];
        }
        __syncthreads();
        return counted;
    }

private:
    static constexpr int most_warps = 32;

    CROSSTUNE_INLINE static int warp() { return rank() / warpSize; }
    CROSSTUNE_INLINE static int warps() { return (size() + warpSize - 1) / warpSize; }

    /// Returns the combination of this lane's value with those of its warp's later lanes.
    template <class T, class Operation>
    CROSSTUNE_INLINE static T share_warp_totals(T* of_warp, T value, const Operation& operation) {
        const int lane = rank() % warpSize;
        const int present = static_cast<int>(lesser(size() - warp() * warpSize, warpSize));
        for (int distance = 1; distance < present; distance *= 2) {
            const T other = shuffled_down(value, distance, present);
            if (lane + distance < present) {
                value = operation(value, other);
            }
        }
        if (lane == 0) {
            of_warp[warp()] = value;
        }
        __syncthreads();
        return value;
    }

    template <class T>
    CROSSTUNE_INLINE static T shuffled_down(T value, int distance, [[maybe_unused]] int present) {
        unsigned words[(sizeof(T) + sizeof(unsigned) - 1) / sizeof(unsigned)]{};
        __builtin_memcpy(words, &value, sizeof(T));
        for (unsigned& word : words) {
#ifdef __HIP__
            word = __shfl_down(word, distance);
#else
            word = __shfl_down_sync(present < 32 ? (1U << present) - 1 : ~0U, word, distance);
#endif
        }
        __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
        return value;
    }
};

} // namespace crosstune::detail
