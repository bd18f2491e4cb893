extern "C" void tealeaf_cheby_reference(double* __restrict u, double* __restrict p,
                                        double* __restrict r, double* __restrict w,
                                        const double* __restrict u0, const double* __restrict kx,
                                        const double* __restrict ky, double alpha, double beta,
                                        long n) {
#pragma omp parallel for
    for (long i = 1; i < n - 1; ++i) {
#pragma omp simd
        for (long j = 1; j < n - 1; ++j) {
            const long at = i * n + j;
            w[at] = (1 + kx[at] + kx[at + 1] + ky[at] + ky[at + n]) * u[at] - kx[at] * u[at - 1] -
                    kx[at + 1] * u[at + 1] - ky[at] * u[at - n] - ky[at + n] * u[at + n];
            r[at] = u0[at] - w[at];
            p[at] = alpha * p[at] + beta * r[at];
        }
    }
#pragma omp parallel for
    for (long i = 1; i < n - 1; ++i) {
#pragma omp simd
        for (long j = 1; j < n - 1; ++j) {
            u[i * n + j] += p[i * n + j];
        }
    }
}
