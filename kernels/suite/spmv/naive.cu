__global__ void spmv(double* y, const double* values, const int* columns, const long* starts,
                     const double* x, long n, long /*per_row*/) {
    const long i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n) {
        double sum = 0;
        for (long at = starts[i]; at < starts[i + 1]; ++at) {
            sum += values[at] * x[columns[at]];
        }
        y[i] = sum;
    }
}
