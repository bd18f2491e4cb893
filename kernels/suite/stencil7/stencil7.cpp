// A 7-point stencil over the interior of a cube:
//   out = centre * in + side * (the sum of the six face neighbours of in).
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void stencil7(auto& queue, auto out, auto in, double centre, double side, ct::index n) {
    const ct::span inner{1, n - 1};
    const auto point = [=](ct::index i, ct::index j, ct::index k) {
        return centre * in(i, j, k) + side * (in(i - 1, j, k) + in(i + 1, j, k) + in(i, j - 1, k) +
                                              in(i, j + 1, k) + in(i, j, k - 1) + in(i, j, k + 1));
    };
    queue.assign(out, ct::range(inner, inner, inner), ct::with_prefetch(point, in, 1, 0, 0));
}
