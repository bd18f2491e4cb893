// Vector addition in two nested loops: sum(i, j) = a(i, j) + b(i, j).
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void vec_add_2d(auto& queue, auto sum, auto a, auto b, ct::index n) {
    queue.assign(sum, ct::range(n, n), [=](ct::index i, ct::index j) { return a(i, j) + b(i, j); });
}
