extern "C" void column_indirect_reference(double* __restrict sum, const double* __restrict a,
                                          const double* __restrict b, const int* __restrict columns,
                                          long n) {
#pragma omp parallel for
    for (long i = 0; i < n; ++i) {
#pragma omp simd
        for (long j = 0; j < columns[i]; ++j) {
            sum[i * n + j] = a[i * n + j] + b[i * n + j];
        }
    }
}
