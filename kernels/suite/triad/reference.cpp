extern "C" void triad_reference(double* __restrict a, const double* __restrict b,
                                const double* __restrict c, double scalar, long n) {
#pragma omp parallel for simd
    for (long i = 0; i < n; ++i) {
        a[i] = b[i] + scalar * c[i];
    }
}
