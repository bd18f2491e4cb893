// What every other header of the portable library builds on. No header here includes anything
// from the standard library: device compilers lack it, and it would dominate each compile.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#define CROSSTUNE_INLINE __device__ inline __attribute__((always_inline))
#else
#define CROSSTUNE_INLINE inline __attribute__((always_inline))
#endif

namespace crosstune {

/// Part of every portable kernel's version. Raise it when the generated code changes.
inline constexpr int portable_revision = 2;

using index = long;

inline constexpr int max_rank = 4;

} // namespace crosstune
