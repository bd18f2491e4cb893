#include "by_hand.cuh"

extern "C" __global__ void dot(double* total, const double* __restrict__ a,
                               const double* __restrict__ b, int n) {
    double sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        sum += a[i] * b[i];
    }
    add_block(total, sum);
}
