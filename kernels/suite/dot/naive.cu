#include "../block_total.cuh"

__global__ void clear(double* total) { *total = 0; }

__global__ void dot(double* total, const double* a, const double* b, long n) {
    const long i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    add_block_total(total, i < n ? a[i] * b[i] : 0);
}
