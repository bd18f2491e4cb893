// Vector addition in one loop: sum = a + b.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void vec_add(auto& queue, auto sum, auto a, auto b, ct::index n) {
    queue.assign(sum, ct::range(n), [=](ct::index i) { return a(i) + b(i); });
}
