// The STREAM addition: c = a + b.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void add(auto& queue, auto c, auto a, auto b, ct::index n) {
    queue.assign(c, ct::range(n), [=](ct::index i) { return a(i) + b(i); });
}
