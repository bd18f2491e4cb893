extern "C" void compute_bound_reference(double* __restrict out, const double* __restrict in,
                                        double factor, double offset, long n) {
#pragma omp parallel for simd
    for (long i = 0; i < n; ++i) {
        double x = in[i];
#pragma GCC unroll 128
        for (int step = 0; step < 128; ++step) {
            x = x * factor + offset;
        }
        out[i] = x;
    }
}
