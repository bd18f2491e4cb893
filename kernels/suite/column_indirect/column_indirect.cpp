// Addition in rows whose lengths are read from an array, so that OpenMP cannot collapse the loops:
//   sum(i, j) = a(i, j) + b(i, j) for j < columns(i), where columns(i) = n - i % 3.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void column_indirect(auto& queue, auto sum, auto a, auto b, auto columns, ct::index n) {
    const auto rows =
        ct::range(n, n).with_row_bounds([=](ct::index i) { return ct::span{0, columns(i)}; });
    queue.assign(sum, rows, [=](ct::index i, ct::index j) { return a(i, j) + b(i, j); });
}
