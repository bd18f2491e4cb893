__global__ void reverse_indirect(double* sum, const double* a, const double* b, const int* from,
                                 long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (at < n * n) {
        sum[at] = a[at] + b[at / n * n + from[at]];
    }
}
