__global__ void stencil27(double* out, const double* in, double centre, double face, double edge,
                          double corner, long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    const long i = at / (n * n);
    const long j = at / n % n;
    const long k = at % n;
    if (i > 0 && i < n - 1 && j > 0 && j < n - 1 && k > 0 && k < n - 1) {
        const double* p = in + at;
        const long m = n * n;
        const double faces = p[-m] + p[m] + p[-n] + p[n] + p[-1] + p[1];
        const double edges = p[-m - n] + p[-m + n] + p[m - n] + p[m + n] + p[-m - 1] + p[-m + 1] +
                             p[m - 1] + p[m + 1] + p[-n - 1] + p[-n + 1] + p[n - 1] + p[n + 1];
        const double corners = p[-m - n - 1] + p[-m - n + 1] + p[-m + n - 1] + p[-m + n + 1] +
                               p[m - n - 1] + p[m - n + 1] + p[m + n - 1] + p[m + n + 1];
        out[at] = centre * p[0] + face * faces + edge * edges + corner * corners;
    }
}
