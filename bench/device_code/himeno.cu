#include "by_hand.cuh"

extern "C" __global__ void himeno(const float* __restrict__ p, double* residual,
                                  float* __restrict__ next, const float* __restrict__ a,
                                  const float* __restrict__ b, const float* __restrict__ c,
                                  const float* __restrict__ source, const float* __restrict__ mask,
                                  float omega, int ni, int nj, int nk) {
    const int di = nj * nk;
    const int dj = nk;
    const int field = ni * di;
    double total = 0;
    for_interior(ni, nj, nk, [&](int at) {
        const float ij = p[at + di + dj] - p[at + di - dj] - p[at - di + dj] + p[at - di - dj];
        const float jk = p[at + dj + 1] - p[at - dj + 1] - p[at + dj - 1] + p[at - dj - 1];
        const float ik = p[at + di + 1] - p[at - di + 1] - p[at + di - 1] + p[at - di - 1];
        const float s = a[at] * p[at + di] + a[field + at] * p[at + dj] +
                        a[2 * field + at] * p[at + 1] + b[at] * ij + b[field + at] * jk +
                        b[2 * field + at] * ik + c[at] * p[at - di] + c[field + at] * p[at - dj] +
                        c[2 * field + at] * p[at - 1] + source[at];
        const float change = (s * a[3 * field + at] - p[at]) * mask[at];
        next[at] = p[at] + omega * change;
        total += change * change;
    });
    add_block(residual, total);
}
