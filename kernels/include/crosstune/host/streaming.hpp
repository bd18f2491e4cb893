// Stores that bypass the cache, so that a line is not read only to be overwritten.
// Written without <immintrin.h>, which takes longer to parse than a kernel takes to compile.
#pragma once

#include <crosstune/config.hpp>

namespace crosstune::detail {

inline constexpr index line_bytes = 64;

using raw_vector __attribute__((vector_size(vector_bytes), may_alias)) = long long;

/// Copies one cache line. Both addresses are aligned to a line.
CROSSTUNE_INLINE void stream_line(void* to, const void* from) {
    for (index v = 0; v < line_bytes / vector_bytes; ++v) {
        raw_vector* target = static_cast<raw_vector*>(to) + v;
        const raw_vector value = static_cast<const raw_vector*>(from)[v];
#if defined(__clang__)
        __builtin_nontemporal_store(value, target);
#elif defined(__AVX__)
        asm("vmovntdq %1, %0" : "=m"(*target) : "v"(value));
#elif defined(__x86_64__)
        asm("movntdq %1, %0" : "=m"(*target) : "x"(value));
#else
        *target = value;
#endif
    }
}

/// Streaming stores are weakly ordered: each thread fences before others may read its results.
inline void finish_streaming() {
#if defined(__x86_64__)
    asm volatile("sfence" ::: "memory");
#else
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

} // namespace crosstune::detail
