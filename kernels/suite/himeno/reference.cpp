extern "C" void himeno_reference(float* p, double* residual, float* next, const float* a,
                                 const float* b, const float* c, const float* source,
                                 const float* mask, float omega, long ni, long nj, long nk) {
    const long di = nj * nk;
    const long dj = nk;
    const long field = ni * di;
    const auto each_interior_point = [&](auto visit) {
        for (long i = 1; i < ni - 1; ++i) {
            for (long j = 1; j < nj - 1; ++j) {
                for (long k = 1; k < nk - 1; ++k) {
                    visit(i * di + j * dj + k);
                }
            }
        }
    };

    *residual = 0;
    each_interior_point([&](long at) {
        const float* here = p + at;
        const auto mixed = [&](long d, long e) {
            return here[d + e] - here[d - e] - here[e - d] + here[-d - e];
        };
        const float s = a[at] * here[di] + a[field + at] * here[dj] + a[2 * field + at] * here[1] +
                        b[at] * mixed(di, dj) + b[field + at] * mixed(dj, 1) +
                        b[2 * field + at] * mixed(di, 1) + c[at] * here[-di] +
                        c[field + at] * here[-dj] + c[2 * field + at] * here[-1] + source[at];
        const float change = (s * a[3 * field + at] - *here) * mask[at];
        *residual += static_cast<double>(change) * change;
        next[at] = *here + omega * change;
    });
    each_interior_point([&](long at) { p[at] = next[at]; });
}
