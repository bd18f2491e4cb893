#include "../block_total.cuh"

/// This thread's interior point, or 0 if it has none.
__device__ long interior_point(long ni, long nj, long nk) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    const long i = at / (nj * nk);
    const long j = at / nk % nj;
    const long k = at % nk;
    return i > 0 && i < ni - 1 && j > 0 && j < nj - 1 && k > 0 && k < nk - 1 ? at : 0;
}

__device__ float mixed(const float* here, long d, long e) {
    return here[d + e] - here[d - e] - here[e - d] + here[-d - e];
}

__global__ void clear(double* residual) { *residual = 0; }

__global__ void relax(const float* p, double* residual, float* next, const float* a,
                      const float* b, const float* c, const float* source, const float* mask,
                      float omega, long ni, long nj, long nk) {
    float change = 0;
    if (const long at = interior_point(ni, nj, nk)) {
        const long di = nj * nk;
        const long field = ni * di;
        const float* here = p + at;
        const float s = a[at] * here[di] + a[field + at] * here[nk] + a[2 * field + at] * here[1] +
                        b[at] * mixed(here, di, nk) + b[field + at] * mixed(here, nk, 1) +
                        b[2 * field + at] * mixed(here, di, 1) + c[at] * here[-di] +
                        c[field + at] * here[-nk] + c[2 * field + at] * here[-1] + source[at];
        change = (s * a[3 * field + at] - *here) * mask[at];
        next[at] = *here + omega * change;
    }
    add_block_total(residual, change * change);
}

__global__ void copy_back(float* p, const float* next, long ni, long nj, long nk) {
    if (const long at = interior_point(ni, nj, nk)) {
        p[at] = next[at];
    }
}
