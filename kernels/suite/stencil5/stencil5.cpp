// A 5-point stencil over the interior of a square:
//   out = centre * in + side * (the sum of the four side neighbours of in).
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void stencil5(auto& queue, auto out, auto in, double centre, double side, ct::index n) {
    const ct::span inner{1, n - 1};
    const auto point = [=](ct::index i, ct::index j) {
        return centre * in(i, j) +
               side * (in(i - 1, j) + in(i + 1, j) + in(i, j - 1) + in(i, j + 1));
    };
    queue.assign(out, ct::range(inner, inner), ct::with_prefetch(point, in, 1, 0));
}
