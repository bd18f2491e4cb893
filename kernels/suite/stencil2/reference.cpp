extern "C" void stencil2_reference(double* __restrict out, const double* __restrict in, long n) {
#pragma omp parallel for simd
    for (long i = 1; i < n - 1; ++i) {
        out[i] = 0.5 * (in[i - 1] + in[i + 1]);
    }
}
