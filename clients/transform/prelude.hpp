// What a translation starts with. It includes no header, because the user's file may define macros
// that configure headers, or names that headers declare.
#pragma once

#include <string_view>

namespace crosstune::transform {

inline constexpr std::string_view prelude =
    R"(/* Written by crosstune transform. Edit the original instead. */
#ifndef CROSSTUNE_HELPER
#define CROSSTUNE_HELPER static __inline__ __attribute__((unused))
#if defined(_OPENACC) && !defined(__NVCOMPILER)
/* In an OpenACC routine GCC accepts neither "unused" nor the sanitizer's own data. */
#define CROSSTUNE_ROUTINE static __inline__ __attribute__((no_sanitize("undefined")))
#else
#define CROSSTUNE_ROUTINE CROSSTUNE_HELPER
#endif
/* Whether dimension a lies inside dimension b in an order such as 2314. */
#define CROSSTUNE_INSIDE(order, a, b) (CROSSTUNE_DEPTH(order, a) < CROSSTUNE_DEPTH(order, b))
#define CROSSTUNE_DEPTH(order, d) ((order) % 10 == d ? 0 : (order) / 10 % 10 == d ? 1 : \
    (order) / 100 % 10 == d ? 2 : (order) / 1000 % 10 == d ? 3 : (order) / 10000 % 10 == d ? 4 : \
    (order) / 100000 % 10 == d ? 5 : 6)
extern int crosstune_print(int, const char *, ...) __asm__("dprintf");
CROSSTUNE_HELPER void crosstune_require(int crosstune_holds, const char *crosstune_message) {
    if (!crosstune_holds) {
        crosstune_print(2, "%s\n", crosstune_message);
        __builtin_abort();
    }
}
CROSSTUNE_HELPER int crosstune_fits(long crosstune_from, long crosstune_count, long crosstune_extent) {
    return !crosstune_count || (crosstune_from >= 0 && crosstune_from + crosstune_count <= crosstune_extent);
}
CROSSTUNE_HELPER int crosstune_apart(unsigned long crosstune_a, unsigned long crosstune_a_end,
                                     unsigned long crosstune_b, unsigned long crosstune_b_end) {
    return crosstune_a_end <= crosstune_b || crosstune_b_end <= crosstune_a;
}
#ifdef _OPENMP
extern int crosstune_omp_in_parallel(void) __asm__("omp_in_parallel");
#endif
CROSSTUNE_HELPER int crosstune_alone(void) {
#ifdef _OPENMP
    return !crosstune_omp_in_parallel();
#else
    return 1;
#endif
}
#endif
)";

/// For blocks with device constructs. Where a device shares the host's memory, nothing is stale.
inline constexpr std::string_view device_prelude = R"(#ifndef CROSSTUNE_DEVICE_HELPER
#define CROSSTUNE_DEVICE_HELPER
#ifdef _OPENACC
extern void *crosstune_acc_deviceptr(void *) __asm__("acc_deviceptr");
#endif
#ifdef _OPENMP
extern int crosstune_omp_devices(void) __asm__("omp_get_num_devices");
extern int crosstune_omp_device(void) __asm__("omp_get_default_device");
extern int crosstune_omp_present(const void *, int) __asm__("omp_target_is_present");
#endif
CROSSTUNE_HELPER int crosstune_on_device(unsigned long crosstune_address) {
    void *const crosstune_host __attribute__((unused)) = (void *)crosstune_address;
#ifdef _OPENACC
    if (crosstune_acc_deviceptr(crosstune_host) && crosstune_acc_deviceptr(crosstune_host) != crosstune_host)
        return 1;
#endif
#ifdef _OPENMP
    if (crosstune_omp_device() >= 0 && crosstune_omp_device() < crosstune_omp_devices())
        return crosstune_omp_present(crosstune_host, crosstune_omp_device());
#endif
    return 0;
}
#endif
)";

/// For `--check-bounds`. It traps, because a device cannot print.
inline constexpr std::string_view bounds_prelude = R"(#ifndef CROSSTUNE_BOUNDS_HELPER
#define CROSSTUNE_BOUNDS_HELPER
#ifdef _OPENACC
#pragma acc routine seq
#endif
CROSSTUNE_ROUTINE long crosstune_within(long crosstune_index, long crosstune_length) {
    if (crosstune_index < 0 || crosstune_index >= crosstune_length)
        __builtin_trap();
    return crosstune_index;
}
#endif
)";

} // namespace crosstune::transform
