__global__ void triad(double* a, const double* b, const double* c, double scalar, long n) {
    const long i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n) {
        a[i] = b[i] + scalar * c[i];
    }
}
