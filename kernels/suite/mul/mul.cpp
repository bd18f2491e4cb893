// The STREAM multiplication: b = scalar * c.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void mul(auto& queue, auto b, auto c, double scalar, ct::index n) {
    queue.assign(b, ct::range(n), [=](ct::index i) { return scalar * c(i); });
}
