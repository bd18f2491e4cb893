__global__ void mul(double* b, const double* c, double scalar, long n) {
    const long i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n) {
        b[i] = scalar * c[i];
    }
}
