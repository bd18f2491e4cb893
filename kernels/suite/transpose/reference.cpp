extern "C" void transpose_reference(double* __restrict out, const double* __restrict in, long n) {
#pragma omp parallel for
    for (long j = 0; j < n; ++j) {
        for (long i = 0; i < n; ++i) {
            out[j * n + i] = in[i * n + j];
        }
    }
}
