extern "C" void jacobi_reference(double* __restrict u, double* __restrict next, long n,
                                 long steps) {
    for (long step = 0; step < steps; ++step) {
#pragma omp parallel for
        for (long i = 1; i < n - 1; ++i) {
#pragma omp simd
            for (long at = i * n + 1; at < i * n + n - 1; ++at) {
                next[at] = 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);
            }
        }
#pragma omp parallel for
        for (long i = 1; i < n - 1; ++i) {
#pragma omp simd
            for (long at = i * n + 1; at < i * n + n - 1; ++at) {
                u[at] = next[at];
            }
        }
    }
}
