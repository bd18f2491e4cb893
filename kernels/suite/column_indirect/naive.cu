__global__ void column_indirect(double* sum, const double* a, const double* b, const int* columns,
                                long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (at < n * n && at % n < columns[at / n]) {
        sum[at] = a[at] + b[at];
    }
}
