// The OpenMP target directives, as the build's macros choose them. Clauses cannot depend on
// template arguments in every compiler, so this much is left to the preprocessor.
//
//   CROSSTUNE_TARGET_FORM       one of the four below
//   CROSSTUNE_TARGET_SCHEDULE   what goes inside `schedule(...)`
//   CROSSTUNE_TARGET_SIMD       1 marks the innermost loop with `simd`
//   CROSSTUNE_CPU_DEVICE        defined where the device is a processor
#pragma once

#define CROSSTUNE_FORM_COMBINED 1
#define CROSSTUNE_FORM_SPLIT 2
#define CROSSTUNE_FORM_TEAMS_SIMD 3
#define CROSSTUNE_FORM_PARALLEL 4

#ifndef CROSSTUNE_TARGET_FORM
#define CROSSTUNE_TARGET_FORM CROSSTUNE_FORM_COMBINED
#endif
#ifndef CROSSTUNE_TARGET_SCHEDULE
#define CROSSTUNE_TARGET_SCHEDULE static
#endif

// Clang's code for a chunk that it knows to be 1 runs a single iteration in a team of one thread,
// which a processor's teams often are.
#ifdef CROSSTUNE_CPU_DEVICE
inline int crosstune_one() { return 1; }
#define CROSSTUNE_ONE crosstune_one()
#else
#define CROSSTUNE_ONE 1
#endif

#define CROSSTUNE_PRAGMA_TEXT(...) _Pragma(#__VA_ARGS__)
#define CROSSTUNE_OMP(...) CROSSTUNE_PRAGMA_TEXT(omp __VA_ARGS__)

// clang-format off
#if CROSSTUNE_TARGET_SIMD || CROSSTUNE_TARGET_FORM == CROSSTUNE_FORM_TEAMS_SIMD
#define CROSSTUNE_SIMD simd
#else
#define CROSSTUNE_SIMD
#endif

#define CROSSTUNE_TEAMS num_teams(teams) thread_limit(threads)
#define CROSSTUNE_SCHEDULE schedule(CROSSTUNE_TARGET_SCHEDULE)

// CROSSTUNE_ALL_LOOPS shares out a whole nest. CROSSTUNE_OUTER_LOOPS leaves out inner loops, the
// innermost of which then gets CROSSTUNE_ROW.
#if CROSSTUNE_TARGET_FORM == CROSSTUNE_FORM_PARALLEL
#define CROSSTUNE_ALL_LOOPS target parallel for CROSSTUNE_SIMD num_threads(threads) CROSSTUNE_SCHEDULE
#define CROSSTUNE_OUTER_LOOPS target parallel for num_threads(threads) CROSSTUNE_SCHEDULE
#elif CROSSTUNE_TARGET_FORM == CROSSTUNE_FORM_TEAMS_SIMD
#define CROSSTUNE_ALL_LOOPS target teams distribute simd CROSSTUNE_TEAMS
#define CROSSTUNE_OUTER_LOOPS target teams distribute CROSSTUNE_TEAMS
#else
#define CROSSTUNE_ALL_LOOPS target teams distribute parallel for CROSSTUNE_SIMD CROSSTUNE_TEAMS CROSSTUNE_SCHEDULE
#if CROSSTUNE_TARGET_FORM == CROSSTUNE_FORM_SPLIT
#define CROSSTUNE_OUTER_LOOPS target teams distribute CROSSTUNE_TEAMS
#else
#define CROSSTUNE_OUTER_LOOPS target teams distribute parallel for CROSSTUNE_TEAMS CROSSTUNE_SCHEDULE
#endif
#endif

#if CROSSTUNE_TARGET_FORM == CROSSTUNE_FORM_SPLIT
#define CROSSTUNE_ROW(...) CROSSTUNE_OMP(parallel for CROSSTUNE_SIMD CROSSTUNE_SCHEDULE __VA_ARGS__)
#elif CROSSTUNE_TARGET_SIMD || CROSSTUNE_TARGET_FORM == CROSSTUNE_FORM_TEAMS_SIMD
#define CROSSTUNE_ROW(...) CROSSTUNE_OMP(simd __VA_ARGS__)
#else
#define CROSSTUNE_ROW(...)
#endif

// For a processor, Clang 14 vectorises a loop that threads or teams share even if its sum is in
// memory, as it is beside a store, and then keeps one lane. This statement keeps the loop scalar.
#if defined(__clang__) && !defined(__NVPTX__) && !defined(__AMDGCN__)
#define CROSSTUNE_IN_SHARED_SUM __asm__ volatile("")
#else
#define CROSSTUNE_IN_SHARED_SUM
#endif

// The first `shared` loops, from `b0` to `e0` and so on, under one directive.
#define CROSSTUNE_TARGET_NEST(step, ...)                                                           \
    if constexpr (shared == 1) {                                                                   \
        CROSSTUNE_OMP(__VA_ARGS__)                                                                 \
        for (index i = b0; i < e0; ++i) step(i);                                                   \
    } else if constexpr (shared == 2) {                                                            \
        CROSSTUNE_OMP(__VA_ARGS__ collapse(2))                                                     \
        for (index i = b0; i < e0; ++i) for (index j = b1; j < e1; ++j) step(i, j);                \
    } else if constexpr (shared == 3) {                                                            \
        CROSSTUNE_OMP(__VA_ARGS__ collapse(3))                                                     \
        for (index i = b0; i < e0; ++i) for (index j = b1; j < e1; ++j)                            \
        for (index k = b2; k < e2; ++k) step(i, j, k);                                             \
    } else {                                                                                       \
        CROSSTUNE_OMP(__VA_ARGS__ collapse(4))                                                     \
        for (index i = b0; i < e0; ++i) for (index j = b1; j < e1; ++j)                            \
        for (index k = b2; k < e2; ++k) for (index l = b3; l < e3; ++l) step(i, j, k, l);          \
    }
// clang-format on
