// Vector addition with a square root: sum = a + sqrt(b).
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void vec_add_sqrt(auto& queue, auto sum, auto a, auto b, ct::index n) {
    queue.assign(sum, ct::range(n), [=](ct::index i) { return a(i) + ct::sqrt(b(i)); });
}
