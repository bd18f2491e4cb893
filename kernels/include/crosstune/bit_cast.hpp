#pragma once

#include <crosstune/config.hpp>

// NVRTC has `memcpy` with no header, and lacks the built-in.
#ifdef __CUDACC_RTC__
#define CROSSTUNE_COPY memcpy
#else
#define CROSSTUNE_COPY __builtin_memcpy
#endif

namespace crosstune::detail {

template <class To, class From>
CROSSTUNE_INLINE To bit_cast(const From& from) {
    static_assert(sizeof(To) == sizeof(From));
// NVRTC 12 lacks the built-in, or refuses it for structs, and has `memcpy` with no header.
#if defined(__CUDACC_RTC__) && __CUDACC_VER_MAJOR__ == 12
    To to;
    memcpy(&to, &from, sizeof(To));
    return to;
#else
    return __builtin_bit_cast(To, from);
#endif
}

} // namespace crosstune::detail
