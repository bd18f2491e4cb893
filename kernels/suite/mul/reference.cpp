extern "C" void mul_reference(double* __restrict b, const double* __restrict c, double scalar,
                              long n) {
#pragma omp parallel for simd
    for (long i = 0; i < n; ++i) {
        b[i] = scalar * c[i];
    }
}
