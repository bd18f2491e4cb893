extern "C" void saxpy_reference(float* __restrict y, const float* __restrict x, float a, long n) {
#pragma omp parallel for simd
    for (long i = 0; i < n; ++i) {
        y[i] = a * x[i] + y[i];
    }
}
