extern "C" void reverse_indirect_reference(double* __restrict sum, const double* __restrict a,
                                           const double* __restrict b, const int* __restrict from,
                                           long n) {
#pragma omp parallel for
    for (long i = 0; i < n; ++i) {
#pragma omp simd
        for (long j = 0; j < n; ++j) {
            sum[i * n + j] = a[i * n + j] + b[i * n + from[i * n + j]];
        }
    }
}

extern "C" void reverse_indirect_init(double* /*sum*/, double* /*a*/, double* /*b*/, int* from,
                                      long n) {
    for (long at = 0; at < n * n; ++at) {
        from[at] = static_cast<int>(n - 1 - at % n);
    }
}
