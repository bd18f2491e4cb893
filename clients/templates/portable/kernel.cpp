// A matrix transpose on the portable library, to replace with your own kernel.
// The library applies teams, threads, collapse, tiles, schedule and layout, so none shows here.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void transpose(auto& queue, auto out, auto in, ct::index rows, ct::index columns) {
    queue.assign(out, ct::range(columns, rows), [=](ct::index j, ct::index i) { return in(i, j); });
}

// Every variant must give what this gives, so keep it plain.
extern "C" void transpose_reference(double* out, const double* in, long rows, long columns) {
    for (long i = 0; i < rows; ++i) {
        for (long j = 0; j < columns; ++j) {
            out[j * rows + i] = in[i * columns + j];
        }
    }
}
