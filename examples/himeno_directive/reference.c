/* The same arithmetic in the same order, on flat row-major arrays. */
void himeno_reference(int iterations, int ni, int nj, int nk, float* p, double* residual,
                      float* next, const float* a, const float* b, const float* c,
                      const float* source, const float* mask) {
    const long dj = nk, di = nj * dj, field = ni * di;
    *residual = 0;
    for (int pass = 0; pass < 2 * iterations; ++pass) {
        double sum = 0;
        for (long row = 0; row < (long)(ni - 2) * (nj - 2); ++row) {
            const long first = (1 + row / (nj - 2)) * di + (1 + row % (nj - 2)) * dj;
            for (long at = first + 1; at < first + nk - 1; ++at) {
                if (pass % 2 == 1) {
                    p[at] = next[at];
                    continue;
                }
                const float* q = p + at;
                const float s =
                    a[at] * q[di] + a[field + at] * q[dj] + a[2 * field + at] * q[1] +
                    b[at] * (q[di + dj] - q[di - dj] - q[dj - di] + q[-di - dj]) +
                    b[field + at] * (q[dj + 1] - q[1 - dj] - q[dj - 1] + q[-dj - 1]) +
                    b[2 * field + at] * (q[di + 1] - q[1 - di] - q[di - 1] + q[-di - 1]) +
                    c[at] * q[-di] + c[field + at] * q[-dj] + c[2 * field + at] * q[-1] +
                    source[at];
                const float change = (s * a[3 * field + at] - *q) * mask[at];
                next[at] = *q + 0.8f * change;
                sum += change * change;
            }
        }
        *residual = pass % 2 == 0 ? sum : *residual;
    }
}

/* Keeps the random coefficients, which show a misplaced element, and makes the iteration stable. */
void himeno_init(int iterations, int ni, int nj, int nk, float* p, double* residual, float* next,
                 float* a, const float* b, const float* c, const float* source, const float* mask) {
    const long field = (long)ni * nj * nk;
    for (long at = 0; at < field; ++at) {
        float weights = 0;
        for (int f = 0; f < 3; ++f) {
            weights += a[f * field + at] + c[f * field + at];
        }
        a[3 * field + at] = 1 / weights;
    }
}
