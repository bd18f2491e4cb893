extern "C" void daxpy_reference(double* __restrict y, const double* __restrict x, double a,
                                long n) {
#pragma omp parallel for simd
    for (long i = 0; i < n; ++i) {
        y[i] = a * x[i] + y[i];
    }
}
