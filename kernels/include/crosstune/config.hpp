// What every other header of the portable library builds on. No header here includes anything
// from the standard library: device compilers lack it, and it would dominate each compile.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#define CROSSTUNE_INLINE __device__ inline __attribute__((always_inline))
#else
#define CROSSTUNE_INLINE inline __attribute__((always_inline))
#endif

#if defined(__CUDACC__) || defined(__HIP__) || defined(CROSSTUNE_TARGET_FORM)
#define CROSSTUNE_FOR_DEVICE
#endif

namespace crosstune {

/// Part of every portable kernel's version. Raise it when the generated code changes.
inline constexpr int portable_revision = 4;

using index = long;

inline constexpr int max_rank = 4;

namespace detail {
#if defined(__AVX512F__)
inline constexpr index vector_bytes = 64;
#elif defined(__AVX__)
inline constexpr index vector_bytes = 32;
#else
inline constexpr index vector_bytes = 16;
#endif
} // namespace detail

} // namespace crosstune
