// Addition through an array of indices that runs along each row backwards:
//   sum(i, j) = a(i, j) + b(i, from(i, j)), where from(i, j) = n - 1 - j.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void reverse_indirect(auto& queue, auto sum, auto a, auto b, auto from, ct::index n) {
    queue.assign(sum, ct::range(n, n),
                 [=](ct::index i, ct::index j) { return a(i, j) + b(i, from(i, j)); });
}
