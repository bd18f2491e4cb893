#include "../block_total.cuh"

__global__ void clear(double* change) { *change = 0; }

__global__ void relax(double* next, double* change, const double* u, long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    const long i = at / n;
    const long j = at % n;
    double step = 0;
    if (i > 0 && i < n - 1 && j > 0 && j < n - 1) {
        next[at] = 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);
        step = next[at] - u[at];
    }
    add_block_total(change, step * step);
}
