// What a build may promise about all its arrays, so that devices address them more cheaply.
//
//   CROSSTUNE_SMALL_ARRAYS     each has fewer than 2^31 elements, padding included
//   CROSSTUNE_ALIGNED_ARRAYS   each starts on a 16-byte boundary
//   CROSSTUNE_ALIGNED_STRIDES  each stride but the unit one is a multiple of 16 bytes
#pragma once

#include <crosstune/config.hpp>

namespace crosstune::detail {

inline constexpr int wide_load_bytes = 16;

/// A position within an array.
#ifdef CROSSTUNE_SMALL_ARRAYS
using offset_type = int;
#else
using offset_type = index;
#endif

template <class T>
CROSSTUNE_INLINE T* promised_start(T* data) {
#ifdef CROSSTUNE_ALIGNED_ARRAYS
    return static_cast<T*>(__builtin_assume_aligned(data, wide_load_bytes));
#else
    return data;
#endif
}

/// Clearing bits that are clear already shows the compiler that they are.
template <class T>
CROSSTUNE_INLINE offset_type promised_stride(index stride) {
#ifdef CROSSTUNE_ALIGNED_STRIDES
    if constexpr (wide_load_bytes % sizeof(T) == 0) {
        stride &= -static_cast<index>(wide_load_bytes / sizeof(T));
    }
#endif
    return static_cast<offset_type>(stride);
}

} // namespace crosstune::detail
