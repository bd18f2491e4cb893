// What a translation starts with. It includes no header, because the user's file may define macros
// that configure headers, or names that headers declare.
#pragma once

#include <string_view>

namespace crosstune::translator {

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
CROSSTUNE_HELPER __attribute__((cold)) int crosstune_decline(volatile char *crosstune_said, int crosstune_matters,
                                                             const char *crosstune_message) {
    if (crosstune_matters && !__atomic_exchange_n(crosstune_said, 1, __ATOMIC_RELAXED))
        crosstune_print(2, "%s\n", crosstune_message);
    return 0;
}
/* Holds any integer or address, and their products without wrapping. */
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 crosstune_wide;
#else
typedef double crosstune_wide;
#endif
CROSSTUNE_HELPER long crosstune_quotient(crosstune_wide crosstune_a, crosstune_wide crosstune_b) {
    return (long)crosstune_b ? (long)crosstune_a / (long)crosstune_b : 0;
}
CROSSTUNE_HELPER int crosstune_fits(long crosstune_from, long crosstune_count, long crosstune_extent) {
    return !crosstune_count || (crosstune_from >= 0 && crosstune_from + crosstune_count <= crosstune_extent);
}
CROSSTUNE_HELPER int crosstune_apart(long crosstune_a, long crosstune_a_end, long crosstune_b, long crosstune_b_end) {
    return crosstune_a == crosstune_a_end || crosstune_b == crosstune_b_end ||
           crosstune_a_end <= crosstune_b || crosstune_b_end <= crosstune_a;
}
#ifdef _OPENMP
extern int crosstune_omp_in_parallel(void) __asm__("omp_in_parallel");
#endif
extern unsigned long crosstune_thread(void) __asm__("pthread_self");
static unsigned long crosstune_first_thread;
static __attribute__((constructor)) void crosstune_note_first_thread(void) {
    crosstune_first_thread = crosstune_thread();
}
CROSSTUNE_HELPER int crosstune_alone(void) {
#ifdef _OPENMP
    if (crosstune_omp_in_parallel())
        return 0;
#endif
    return !crosstune_first_thread || crosstune_first_thread == crosstune_thread();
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
CROSSTUNE_HELPER int crosstune_on_device(long crosstune_address) {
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
CROSSTUNE_HELPER int crosstune_shares_memory(void) {
#ifdef _OPENACC
    char crosstune_any = 0;
    if (crosstune_acc_deviceptr(&crosstune_any) != &crosstune_any)
        return 0;
#endif
#ifdef _OPENMP
    if (crosstune_omp_device() >= 0 && crosstune_omp_device() < crosstune_omp_devices())
        return 0;
#endif
    return 1;
}
#endif
)";

/// For subscripts that are checked as the block runs, perhaps on a device.
inline constexpr std::string_view checks_prelude = R"(#ifndef CROSSTUNE_ALWAYS
#define CROSSTUNE_ALWAYS CROSSTUNE_ROUTINE __attribute__((always_inline))
#define CROSSTUNE_SELDOM CROSSTUNE_ROUTINE __attribute__((cold))
#if defined(__NVPTX__) || defined(__NVCOMPILER)
#ifdef __cplusplus
extern "C"
#endif
int printf(const char *, ...);
#elif !defined(__AMDGCN__)
extern long crosstune_write(int, const void *, unsigned long) __asm__("write");
#ifdef _OPENACC
#pragma acc routine(crosstune_write) seq
#endif
#endif
#ifdef _OPENACC
#pragma acc routine seq
#endif
CROSSTUNE_SELDOM __attribute__((noreturn)) void crosstune_halt(const char *crosstune_message) {
#if defined(__NVPTX__) || defined(__NVCOMPILER)
    printf("%s", crosstune_message);
#elif !defined(__AMDGCN__)
    unsigned long crosstune_length = 0;
    while (crosstune_message[crosstune_length])
        ++crosstune_length;
    crosstune_write(2, crosstune_message, crosstune_length);
#endif
    (void)crosstune_message;
    __builtin_trap();
}
#ifdef _OPENACC
#pragma acc routine seq
#endif
CROSSTUNE_ROUTINE long crosstune_within(long crosstune_index, long crosstune_length, const char *crosstune_stop) {
    if (crosstune_index < 0 || crosstune_index >= crosstune_length)
        crosstune_halt(crosstune_stop);
    return crosstune_index;
}
#endif
)";

} // namespace crosstune::translator
