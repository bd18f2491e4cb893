// What a build may promise about all its arrays, so that devices address them more cheaply.
//
//   CROSSTUNE_SMALL_ARRAYS     each has fewer than 2^31 elements, padding included
//   CROSSTUNE_SHORT_ARRAYS     each also has fewer than 2^31 bytes
//   CROSSTUNE_WIDE_LOADS       each starts on a 16-byte boundary, and is read 16 bytes at a time
//   CROSSTUNE_ALIGNED_STRIDES  each stride but the unit one is a multiple of 16 bytes
#pragma once

#include <crosstune/bit_cast.hpp>

namespace crosstune::detail {

inline constexpr int wide_load_bytes = 16;

/// How many elements one wide load or store moves.
template <class T>
inline constexpr int wide_lanes =
    sizeof(T) == 4 || sizeof(T) == 8 ? wide_load_bytes / sizeof(T) : 1;

template <class T>
struct alignas(wide_load_bytes) wide_pack {
    T lane[wide_lanes<T>];
};

/// A position within an array.
#ifdef CROSSTUNE_SMALL_ARRAYS
using offset_type = int;
#else
using offset_type = index;
#endif

/// `in_row` is the part of the offset that comes from the dimension with stride 1.
template <class T>
CROSSTUNE_INLINE T& element_at(T* data, offset_type offset, offset_type /*in_row*/) {
#if defined(__HIP__) && defined(CROSSTUNE_SHORT_ARRAYS)
    // An AMD load adds 32 bits without a sign to its address itself.
    const unsigned bytes = static_cast<unsigned>(offset) * unsigned{sizeof(T)};
    return *(T*)((const char*)data + bytes);
#else
    return data[offset];
#endif
}

#ifdef CROSSTUNE_WIDE_LOADS
#ifdef __HIP__
using wide_bits = unsigned __attribute__((vector_size(wide_load_bytes), may_alias));
CROSSTUNE_INLINE wide_bits load_wide(const wide_bits* from) { return *from; }
#else
using wide_bits = uint4;
CROSSTUNE_INLINE wide_bits load_wide(const wide_bits* from) { return __ldg(from); }
#endif

template <class T>
CROSSTUNE_INLINE void store_wide(T* to, const T* values) {
    wide_pack<T> pack;
#pragma unroll
    for (int lane = 0; lane < wide_lanes<T>; ++lane) {
        pack.lane[lane] = values[lane];
    }
    *reinterpret_cast<wide_bits*>(to) = bit_cast<wide_bits>(pack);
}

/// NVRTC does not merge neighbouring loads. So each element of a read-only array is picked from
/// the 16 bytes around it, and it is the repeated loads of those that the compiler drops.
template <class T>
    requires(wide_lanes<T> > 1)
CROSSTUNE_INLINE T element_at(const T* data, offset_type offset,
                              [[maybe_unused]] offset_type in_row) {
    constexpr int lanes = wide_lanes<T>;
#ifdef CROSSTUNE_ALIGNED_STRIDES
    data += offset - in_row;
    offset = in_row;
#endif
    const wide_bits bits = load_wide(reinterpret_cast<const wide_bits*>(data + (offset & -lanes)));
    const auto pack = bit_cast<wide_pack<T>>(bits);
    const T low = (offset & 1) != 0 ? pack.lane[1] : pack.lane[0];
    const T high = (offset & 1) != 0 ? pack.lane[lanes - 1] : pack.lane[lanes - 2];
    return (offset & (lanes - 1)) > 1 ? high : low;
}
#endif

} // namespace crosstune::detail
