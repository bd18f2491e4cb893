// A 9-point stencil over the interior of a square:
//   out = centre * in + side * (the four side neighbours) + corner * (the four corner ones).
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void stencil9(auto& queue, auto out, auto in, double centre, double side, double corner,
              ct::index n) {
    const ct::span inner{1, n - 1};
    const auto point = [=](ct::index i, ct::index j) {
        const auto beside = [&](ct::index row) { return in(row, j - 1) + in(row, j + 1); };
        return centre * in(i, j) + side * (in(i - 1, j) + in(i + 1, j) + beside(i)) +
               corner * (beside(i - 1) + beside(i + 1));
    };
    queue.assign(out, ct::range(inner, inner), ct::with_prefetch(point, in, 1, 0));
}
