extern "C" void matmul_reference(double* __restrict c, const double* __restrict a,
                                 const double* __restrict b, long n) {
#pragma omp parallel for
    for (long i = 0; i < n; ++i) {
        for (long j = 0; j < n; ++j) {
            c[i * n + j] = 0;
        }
        for (long k = 0; k < n; ++k) {
#pragma omp simd
            for (long j = 0; j < n; ++j) {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}
