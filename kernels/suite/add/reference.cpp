extern "C" void add_reference(double* __restrict c, const double* __restrict a,
                              const double* __restrict b, long n) {
#pragma omp parallel for simd
    for (long i = 0; i < n; ++i) {
        c[i] = a[i] + b[i];
    }
}
