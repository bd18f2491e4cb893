#include "agent/arrays/cache_flush.hpp"

#include "system/errors.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace crosstune::arrays {

void flush_from_caches(const void* data, std::size_t bytes) {
    constexpr std::size_t line_bytes = 64;
    [[maybe_unused]] const char* end = static_cast<const char*>(data) + bytes;
    [[maybe_unused]] const char* line = static_cast<const char*>(data);
#if defined(__x86_64__)
    static const bool has_unordered_flush = [] {
        unsigned unused = 0;
        unsigned features = 0;
        return __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) != 0 &&
               (features & bit_CLFLUSHOPT) != 0;
    }();
    for (; line < end; line += line_bytes) {
        if (has_unordered_flush) { // NOLINT(bugprone-branch-clone): the instructions differ
            asm volatile("clflushopt %0" ::"m"(*line) : "memory");
        } else {
            asm volatile("clflush %0" ::"m"(*line) : "memory");
        }
    }
    asm volatile("mfence" ::: "memory");
#elif defined(__aarch64__)
    for (; line < end; line += line_bytes) {
        asm volatile("dc civac, %0" ::"r"(line) : "memory");
    }
    asm volatile("dsb ish" ::: "memory");
#else
    throw Error(R"("cache": "flushed" needs an x86-64 or AArch64 processor)");
#endif
}

} // namespace crosstune::arrays
