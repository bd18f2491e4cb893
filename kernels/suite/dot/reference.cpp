extern "C" void dot_reference(double* __restrict total, const double* __restrict a,
                              const double* __restrict b, long n) {
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (long i = 0; i < n; ++i) {
        sum += a[i] * b[i];
    }
    *total = sum;
}
