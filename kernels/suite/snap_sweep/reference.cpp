extern "C" void snap_sweep_reference(double* __restrict flux, const double* __restrict source,
                                     const double* __restrict sigma, double* __restrict face_x,
                                     double* __restrict face_y, double* __restrict face_z,
                                     const double* __restrict mu, const double* __restrict eta,
                                     const double* __restrict xi, const double* __restrict weight,
                                     long n, long angles) {
#pragma omp parallel for
    for (long at = 0; at < n * n * angles; ++at) {
        face_x[at] = face_y[at] = face_z[at] = 0;
    }
    for (long front = 0; front < 3 * n - 2; ++front) {
#pragma omp parallel for
        for (long i = 0; i < n; ++i) {
            for (long j = front - i < n ? 0 : front - i - n + 1; j < n && j <= front - i; ++j) {
                const long k = front - i - j;
                const long at = (i * n + j) * n + k;
                double* x = face_x + (j * n + k) * angles;
                double* y = face_y + (i * n + k) * angles;
                double* z = face_z + (i * n + j) * angles;
                double total = 0;
#pragma omp simd reduction(+ : total)
                for (long a = 0; a < angles; ++a) {
                    const double psi = (source[at] + mu[a] * x[a] + eta[a] * y[a] + xi[a] * z[a]) /
                                       (sigma[at] + mu[a] + eta[a] + xi[a]);
                    x[a] = 2 * psi - x[a];
                    y[a] = 2 * psi - y[a];
                    z[a] = 2 * psi - z[a];
                    total += weight[a] * psi;
                }
                flux[at] = total;
            }
        }
    }
}
