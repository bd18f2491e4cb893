// BabelStream's dot product: total = the sum of a * b.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void dot(auto& queue, auto total, auto a, auto b, ct::index n) {
    queue.sum(total(0), ct::range(n), [=](ct::index i) { return a(i) * b(i); });
}
