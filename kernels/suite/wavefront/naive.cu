__global__ void relax(double* u, long front, long n) {
    const long i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    const long j = front - i;
    if (i > 0 && i < n - 1 && j > 0 && j < n - 1) {
        const long at = i * n + j;
        u[at] = 0.2 * (u[at] + u[at + n] + u[at + 1] + u[at - n] + u[at - 1]);
    }
}
