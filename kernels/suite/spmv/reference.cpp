#include "../scattered.hpp"

extern "C" void spmv_reference(double* __restrict y, const double* __restrict values,
                               const int* __restrict columns, const long* __restrict starts,
                               const double* __restrict x, long n, long /*per_row*/) {
#pragma omp parallel for
    for (long i = 0; i < n; ++i) {
        double sum = 0;
        for (long at = starts[i]; at < starts[i + 1]; ++at) {
            sum += values[at] * x[columns[at]];
        }
        y[i] = sum;
    }
}

/// Rows of uneven length, each with rising columns in a band of up to 2048 from the diagonal.
extern "C" void spmv_init(double* /*y*/, double* /*values*/, int* columns, long* starts,
                          double* /*x*/, long n, long per_row) {
    for (long i = 0; i <= n; ++i) {
        starts[i] = i * per_row - (i == 0 || i == n ? 0 : scattered(i, per_row));
    }
    const long gap = 1024 / per_row + 1;
    for (long i = 0; i < n; ++i) {
        for (long at = starts[i], column = i; at < starts[i + 1]; ++at) {
            columns[at] = static_cast<int>(column % n);
            column += 1 + scattered(at, gap);
        }
    }
}
