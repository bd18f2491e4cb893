extern "C" void matvec_reference(double* __restrict y, const double* __restrict a,
                                 const double* __restrict x, long n) {
#pragma omp parallel for
    for (long i = 0; i < n; ++i) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (long j = 0; j < n; ++j) {
            sum += a[i * n + j] * x[j];
        }
        y[i] = sum;
    }
}
