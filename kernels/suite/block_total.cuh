// The textbook reduction, for the naive kernels that sum.
#pragma once

/// Adds the terms of a block of 128 threads to `total`.
__device__ inline void add_block_total(double* total, double term) {
    __shared__ double terms[128];
    terms[threadIdx.x] = term;
    for (unsigned half = 64; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            terms[threadIdx.x] += terms[threadIdx.x + half];
        }
    }
    if (threadIdx.x == 0) {
        atomicAdd(total, terms[0]);
    }
}
