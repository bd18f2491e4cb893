extern "C" void stencil9_reference(double* __restrict out, const double* __restrict in,
                                   double centre, double side, double corner, long n) {
#pragma omp parallel for
    for (long i = 1; i < n - 1; ++i) {
#pragma omp simd
        for (long j = 1; j < n - 1; ++j) {
            const long at = i * n + j;
            out[at] = centre * in[at] + side * (in[at - n] + in[at + n] + in[at - 1] + in[at + 1]) +
                      corner * (in[at - n - 1] + in[at - n + 1] + in[at + n - 1] + in[at + n + 1]);
        }
    }
}
