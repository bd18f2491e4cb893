// The STREAM copy: c = a.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void copy(auto& queue, auto c, auto a, ct::index n) {
    queue.assign(c, ct::range(n), [=](ct::index i) { return a(i); });
}
