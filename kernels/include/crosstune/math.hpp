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

template <class T>
CROSSTUNE_INLINE T min(T a, T b) {
    return b < a ? b : a;
}

template <class T>
CROSSTUNE_INLINE T max(T a, T b) {
    return a < b ? b : a;
}

} // namespace crosstune
