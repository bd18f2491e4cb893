extern "C" void stencil7_reference(double* __restrict out, const double* __restrict in,
                                   double centre, double side, long n) {
#pragma omp parallel for
    for (long i = 1; i < n - 1; ++i) {
        for (long j = 1; j < n - 1; ++j) {
#pragma omp simd
            for (long k = 1; k < n - 1; ++k) {
                const long at = (i * n + j) * n + k;
                out[at] = centre * in[at] + side * (in[at - n * n] + in[at + n * n] + in[at - n] +
                                                    in[at + n] + in[at - 1] + in[at + 1]);
            }
        }
    }
}
