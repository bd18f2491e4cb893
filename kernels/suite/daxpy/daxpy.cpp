// In double precision and in place: y = a * x + y.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void daxpy(auto& queue, auto y, auto x, double a, ct::index n) {
    queue.assign(y, ct::range(n), [=](ct::index i) { return a * x(i) + y(i); });
}
