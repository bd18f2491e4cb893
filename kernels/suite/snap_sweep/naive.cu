__global__ void clear(double* face_x, double* face_y, double* face_z, long count) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (at < count) {
        face_x[at] = face_y[at] = face_z[at] = 0;
    }
}

__global__ void sweep(double* flux, const double* source, const double* sigma, double* face_x,
                      double* face_y, double* face_z, const double* mu, const double* eta,
                      const double* xi, const double* weight, long n, long angles, long front) {
    const long cell = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    const long i = cell / n;
    const long j = cell % n;
    const long k = front - i - j;
    if (i >= n || k < 0 || k >= n) {
        return;
    }
    const long at = (i * n + j) * n + k;
    double* x = face_x + (j * n + k) * angles;
    double* y = face_y + (i * n + k) * angles;
    double* z = face_z + (i * n + j) * angles;
    double total = 0;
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
