// The STREAM triad: a = b + scalar * c.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void triad(auto& queue, auto a, auto b, auto c, double scalar, ct::index n) {
    queue.assign(a, ct::range(n), [=](ct::index i) { return b(i) + scalar * c(i); });
}
