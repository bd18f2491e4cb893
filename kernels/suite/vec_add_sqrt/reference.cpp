extern "C" void vec_add_sqrt_reference(double* __restrict sum, const double* __restrict a,
                                       const double* __restrict b, long n) {
#pragma omp parallel for simd
    for (long i = 0; i < n; ++i) {
        sum[i] = a[i] + __builtin_sqrt(b[i]);
    }
}
