__global__ void matmul(double* c, const double* a, const double* b, long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    const long i = at / n;
    const long j = at % n;
    if (i < n) {
        double sum = 0;
        for (long k = 0; k < n; ++k) {
            sum += a[i * n + k] * b[k * n + j];
        }
        c[at] = sum;
    }
}
