extern "C" void stencil27_reference(double* __restrict out, const double* __restrict in,
                                    double centre, double face, double edge, double corner,
                                    long n) {
#pragma omp parallel for
    for (long i = 1; i < n - 1; ++i) {
        for (long j = 1; j < n - 1; ++j) {
#pragma omp simd
            for (long k = 1; k < n - 1; ++k) {
                const long at = (i * n + j) * n + k;
                const double* p = in + at;
                const long m = n * n;
                const double faces = p[-m] + p[m] + p[-n] + p[n] + p[-1] + p[1];
                const double edges = p[-m - n] + p[-m + n] + p[m - n] + p[m + n] + p[-m - 1] +
                                     p[-m + 1] + p[m - 1] + p[m + 1] + p[-n - 1] + p[-n + 1] +
                                     p[n - 1] + p[n + 1];
                const double corners = p[-m - n - 1] + p[-m - n + 1] + p[-m + n - 1] +
                                       p[-m + n + 1] + p[m - n - 1] + p[m - n + 1] + p[m + n - 1] +
                                       p[m + n + 1];
                out[at] = centre * p[0] + face * faces + edge * edges + corner * corners;
            }
        }
    }
}
