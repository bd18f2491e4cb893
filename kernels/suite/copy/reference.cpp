extern "C" void copy_reference(double* __restrict c, const double* __restrict a, long n) {
#pragma omp parallel for simd
    for (long i = 0; i < n; ++i) {
        c[i] = a[i];
    }
}
