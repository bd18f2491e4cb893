/* Ryutaro Himeno's benchmark in plain C: point-Jacobi on the pressure Poisson equation, with a
   19-point stencil whose coefficients vary in space. One directive leaves the layout of the three
   coefficient arrays to the tuner. It stands outside the iterations, so it converts once. */
void himeno(int iterations, int ni, int nj, int nk, float p[restrict ni][nj][nk], double* residual,
            float next[restrict ni][nj][nk], const float a[4][ni][nj][nk],
            const float b[3][ni][nj][nk], const float c[3][ni][nj][nk],
            const float source[restrict ni][nj][nk], const float mask[restrict ni][nj][nk]) {
    const float omega = 0.8f;
    double sum = 0;
    // clang-format off
#pragma acc transform transpose(a[0:4][0:ni][0:nj][0:nk]::auto(ORDER)) \
                      transpose(b[0:3][0:ni][0:nj][0:nk]::auto(ORDER)) \
                      transpose(c[0:3][0:ni][0:nj][0:nk]::auto(ORDER))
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
                    const float s = a[0][i][j][k] * p[i+1][j][k] + a[1][i][j][k] * p[i][j+1][k]
                                  + a[2][i][j][k] * p[i][j][k+1] + b[0][i][j][k] * ij
                                  + b[1][i][j][k] * jk + b[2][i][j][k] * ik
                                  + c[0][i][j][k] * p[i-1][j][k] + c[1][i][j][k] * p[i][j-1][k]
                                  + c[2][i][j][k] * p[i][j][k-1] + source[i][j][k];
                    const float change = (s * a[3][i][j][k] - p[i][j][k]) * mask[i][j][k];
                    next[i][j][k] = p[i][j][k] + omega * change;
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
}
