__global__ void step(const double* u, double* p, double* r, double* w, const double* u0,
                     const double* kx, const double* ky, double alpha, double beta, long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    const long i = at / n;
    const long j = at % n;
    if (i > 0 && i < n - 1 && j > 0 && j < n - 1) {
        w[at] = (1 + kx[at] + kx[at + 1] + ky[at] + ky[at + n]) * u[at] - kx[at] * u[at - 1] -
                kx[at + 1] * u[at + 1] - ky[at] * u[at - n] - ky[at + n] * u[at + n];
        r[at] = u0[at] - w[at];
        p[at] = alpha * p[at] + beta * r[at];
    }
}

__global__ void advance(double* u, const double* p, long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    const long i = at / n;
    const long j = at % n;
    if (i > 0 && i < n - 1 && j > 0 && j < n - 1) {
        u[at] += p[at];
    }
}
