// A sparse matrix in compressed rows (CSR) times a vector:
//   y(i) = the sum of values(at) * x(columns(at)), for starts(i) <= at < starts(i + 1).
// On the host, the matrix is fetched AHEAD entries before it is read.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void spmv(auto& queue, auto y, auto values, auto columns, auto starts, auto x, ct::index n,
          ct::index /*per_row*/) {
    queue.assign(y, ct::range(n), [=](ct::index i) {
        const ct::index first = starts(i);
#if AHEAD && !defined(CROSSTUNE_FOR_DEVICE)
        ct::prefetch(values(first + AHEAD));
        ct::prefetch(values(first + AHEAD + 8));
        ct::prefetch(columns(first + AHEAD));
#endif
        return ct::sum_of(starts(i + 1) - first, values.extent(0) - first,
                          [&](ct::index k) { return values(first + k) * x(columns(first + k)); });
    });
}
