/* What the translator is measured against: the same layouts, with their conversions, by hand. */
#include <stdlib.h>

void particles_by_hand(int steps, long n, float* p) {
    float(*const soa)[n] = malloc(4 * sizeof *soa);
#pragma omp parallel for
    for (long i = 0; i < n; ++i) {
        for (int f = 0; f < 4; ++f) {
            soa[f][i] = p[4 * i + f];
        }
    }
    for (int step = 0; step < steps; ++step) {
#pragma omp parallel for simd
        for (long i = 0; i < n; ++i) {
            soa[0][i] += 0.25f * soa[2][i];
            soa[1][i] += 0.25f * soa[3][i];
        }
    }
#pragma omp parallel for
    for (long i = 0; i < n; ++i) {
        p[4 * i] = soa[0][i];
        p[4 * i + 1] = soa[1][i];
    }
    free(soa);
}

/* From [field][i][j][k] to [i][j][field][k], which is the order 2314. */
static void* rows_together(int fields, int ni, int nj, int nk, const float from[][ni][nj][nk]) {
    float(*const to)[nj][fields][nk] = malloc(ni * sizeof *to);
#pragma omp parallel for
    for (int i = 0; i < ni; ++i) {
        for (int j = 0; j < nj; ++j) {
            for (int f = 0; f < fields; ++f) {
                for (int k = 0; k < nk; ++k) {
                    to[i][j][f][k] = from[f][i][j][k];
                }
            }
        }
    }
    return to;
}

void himeno_by_hand(int iterations, int ni, int nj, int nk, float p[restrict ni][nj][nk],
                    double* residual, float next[restrict ni][nj][nk], const void* given_a,
                    const void* given_b, const void* given_c,
                    const float source[restrict ni][nj][nk],
                    const float mask[restrict ni][nj][nk]) {
    float(*restrict a)[nj][4][nk] = rows_together(4, ni, nj, nk, given_a);
    float(*restrict b)[nj][3][nk] = rows_together(3, ni, nj, nk, given_b);
    float(*restrict c)[nj][3][nk] = rows_together(3, ni, nj, nk, given_c);
    double sum = 0;
    // clang-format off
    for (int n = 0; n < iterations; ++n) {
        sum = 0;
#pragma omp parallel for reduction(+: sum)
        for (int i = 1; i < ni - 1; ++i)
            for (int j = 1; j < nj - 1; ++j)
#pragma omp simd reduction(+: sum)
                for (int k = 1; k < nk - 1; ++k) {
                    const float ij = p[i+1][j+1][k] - p[i+1][j-1][k] - p[i-1][j+1][k] + p[i-1][j-1][k];
                    const float jk = p[i][j+1][k+1] - p[i][j-1][k+1] - p[i][j+1][k-1] + p[i][j-1][k-1];
                    const float ik = p[i+1][j][k+1] - p[i-1][j][k+1] - p[i+1][j][k-1] + p[i-1][j][k-1];
                    const float s = a[i][j][0][k] * p[i+1][j][k] + a[i][j][1][k] * p[i][j+1][k]
                                  + a[i][j][2][k] * p[i][j][k+1] + b[i][j][0][k] * ij
                                  + b[i][j][1][k] * jk + b[i][j][2][k] * ik
                                  + c[i][j][0][k] * p[i-1][j][k] + c[i][j][1][k] * p[i][j-1][k]
                                  + c[i][j][2][k] * p[i][j][k-1] + source[i][j][k];
                    const float change = (s * a[i][j][3][k] - p[i][j][k]) * mask[i][j][k];
                    next[i][j][k] = p[i][j][k] + 0.8f * change;
                    sum += change * change;
                }
#pragma omp parallel for
        for (int i = 1; i < ni - 1; ++i)
            for (int j = 1; j < nj - 1; ++j)
                for (int k = 1; k < nk - 1; ++k)
                    p[i][j][k] = next[i][j][k];
    }
    // clang-format on
    *residual = sum;
    free(a);
    free(b);
    free(c);
}
