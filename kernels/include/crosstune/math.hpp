// The few functions that kernels need of <cmath>, on every back end.
#pragma once

#include <crosstune/config.hpp>

namespace crosstune {

#if defined(__CUDACC__) && !defined(__clang__)
CROSSTUNE_INLINE double sqrt(double x) { return ::sqrt(x); }
CROSSTUNE_INLINE float sqrt(float x) { return ::sqrtf(x); }
CROSSTUNE_INLINE double abs(double x) { return ::fabs(x); }
CROSSTUNE_INLINE float abs(float x) { return ::fabsf(x); }
#else
/// It vectorises only with -fno-math-errno, which the agent gives every portable kernel.
CROSSTUNE_INLINE double sqrt(double x) { return __builtin_sqrt(x); }
CROSSTUNE_INLINE float sqrt(float x) { return __builtin_sqrtf(x); }
CROSSTUNE_INLINE double abs(double x) { return __builtin_fabs(x); }
CROSSTUNE_INLINE float abs(float x) { return __builtin_fabsf(x); }
#endif

// A GPU's compiler has these in a library of its own, which the built-in names do not reach.
#if defined(__CUDACC__) || defined(__HIP__)
#define CROSSTUNE_MATH(name) ::name
#else
#define CROSSTUNE_MATH(name) __builtin_##name
#endif

CROSSTUNE_INLINE double exp(double x) { return CROSSTUNE_MATH(exp)(x); }
CROSSTUNE_INLINE float exp(float x) { return CROSSTUNE_MATH(expf)(x); }
CROSSTUNE_INLINE double log(double x) { return CROSSTUNE_MATH(log)(x); }
CROSSTUNE_INLINE float log(float x) { return CROSSTUNE_MATH(logf)(x); }
CROSSTUNE_INLINE double sin(double x) { return CROSSTUNE_MATH(sin)(x); }
CROSSTUNE_INLINE float sin(float x) { return CROSSTUNE_MATH(sinf)(x); }
CROSSTUNE_INLINE double cos(double x) { return CROSSTUNE_MATH(cos)(x); }
CROSSTUNE_INLINE float cos(float x) { return CROSSTUNE_MATH(cosf)(x); }
CROSSTUNE_INLINE double pow(double x, double y) { return CROSSTUNE_MATH(pow)(x, y); }
CROSSTUNE_INLINE float pow(float x, float y) { return CROSSTUNE_MATH(powf)(x, y); }

#undef CROSSTUNE_MATH

template <class T>
CROSSTUNE_INLINE T min(T a, T b) {
    return b < a ? b : a;
}

template <class T>
CROSSTUNE_INLINE T max(T a, T b) {
    return a < b ? b : a;
}

} // namespace crosstune
