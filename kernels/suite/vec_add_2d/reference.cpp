extern "C" void vec_add_2d_reference(double* __restrict sum, const double* __restrict a,
                                     const double* __restrict b, long n) {
#pragma omp parallel for
    for (long i = 0; i < n; ++i) {
#pragma omp simd
        for (long j = 0; j < n; ++j) {
            sum[i * n + j] = a[i * n + j] + b[i * n + j];
        }
    }
}
