extern "C" void himeno_reference(float* __restrict p, double* residual, float* __restrict next,
                                 const float* __restrict a, const float* __restrict b,
                                 const float* __restrict c, const float* __restrict source,
                                 const float* __restrict mask, float omega, long ni, long nj,
                                 long nk) {
    const long di = nj * nk;
    const long dj = nk;
    const long field = ni * di;
    double total = 0;
#pragma omp parallel for reduction(+ : total)                                                      \
    firstprivate(p, next, a, b, c, source, mask, omega, di, dj, field)
    for (long i = 1; i < ni - 1; ++i) {
        for (long j = 1; j < nj - 1; ++j) {
            const long row = i * di + j * dj;
            float row_residual = 0;
#pragma omp simd reduction(+ : row_residual)
            for (long at = row + 1; at < row + dj - 1; ++at) {
                const float ij =
                    p[at + di + dj] - p[at + di - dj] - p[at - di + dj] + p[at - di - dj];
                const float jk = p[at + dj + 1] - p[at - dj + 1] - p[at + dj - 1] + p[at - dj - 1];
                const float ik = p[at + di + 1] - p[at - di + 1] - p[at + di - 1] + p[at - di - 1];
                const float s = a[at] * p[at + di] + a[field + at] * p[at + dj] +
                                a[2 * field + at] * p[at + 1] + b[at] * ij + b[field + at] * jk +
                                b[2 * field + at] * ik + c[at] * p[at - di] +
                                c[field + at] * p[at - dj] + c[2 * field + at] * p[at - 1] +
                                source[at];
                const float change = (s * a[3 * field + at] - p[at]) * mask[at];
                next[at] = p[at] + omega * change;
                row_residual += change * change;
            }
            total += row_residual;
        }
    }
#pragma omp parallel for firstprivate(p, next, di, dj)
    for (long i = 1; i < ni - 1; ++i) {
        for (long j = 1; j < nj - 1; ++j) {
            const long row = i * di + j * dj;
#pragma omp simd
            for (long at = row + 1; at < row + dj - 1; ++at) {
                p[at] = next[at];
            }
        }
    }
    *residual = total;
}
