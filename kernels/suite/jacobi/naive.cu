/// This thread's interior point, or 0 if it has none.
__device__ long interior_point(long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    const long i = at / n;
    const long j = at % n;
    return i > 0 && i < n - 1 && j > 0 && j < n - 1 ? at : 0;
}

__global__ void relax(const double* u, double* next, long n) {
    if (const long at = interior_point(n)) {
        next[at] = 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);
    }
}

__global__ void copy_back(double* u, const double* next, long n) {
    if (const long at = interior_point(n)) {
        u[at] = next[at];
    }
}
