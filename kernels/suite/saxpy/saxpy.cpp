// In single precision and in place: y = a * x + y.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void saxpy(auto& queue, auto y, auto x, float a, ct::index n) {
    queue.assign(y, ct::range(n), [=](ct::index i) { return a * x(i) + y(i); });
}
