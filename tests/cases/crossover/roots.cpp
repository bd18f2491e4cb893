// One thread is faster for few elements, and all threads for many.
#include <cmath>

extern "C" void roots(double* out, const double* in, int n) {
#pragma omp parallel for if (PARALLEL)
    for (int i = 0; i < n; ++i) {
        out[i] = std::sqrt(in[i] * in[i] + 1);
    }
}

extern "C" void roots_reference(double* out, const double* in, int n) {
    for (int i = 0; i < n; ++i) {
        out[i] = std::sqrt(in[i] * in[i] + 1);
    }
}

/// For a caller whose own calls take longer than a small problem does.
extern "C" void roots_repeated(double* out, const double* in, int n, int calls) {
    for (int call = 0; call < calls; ++call) {
        roots(out, in, n);
        asm volatile("" ::: "memory");
    }
}
