__global__ void vec_add_2d(double* sum, const double* a, const double* b, long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (at < n * n) {
        sum[at] = a[at] + b[at];
    }
}
