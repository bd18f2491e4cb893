// A 7-point stencil over the interior of a cube:
//   out = centre * in + side * (the sum of the six face neighbours of in).
// With PLANE_ROWS, teams keep planes of so many rows in scratch and registers.
#include "../planes.hpp"

#include <crosstune/portable.hpp>

namespace ct = crosstune;

void stencil7(auto& queue, auto out, auto in, double centre, double side, ct::index n) {
#if PLANE_ROWS
    march_through_planes<PLANE_ROWS, 32>(queue, out, in, n, [=](auto at) {
        return plane_sums{centre * at(0, 0) + side * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1)),
                          side * at(0, 0)};
    });
#else
    const ct::span inner{1, n - 1};
    const auto point = [=](ct::index i, ct::index j, ct::index k) {
        return centre * in(i, j, k) + side * (in(i - 1, j, k) + in(i + 1, j, k) + in(i, j - 1, k) +
                                              in(i, j + 1, k) + in(i, j, k - 1) + in(i, j, k + 1));
    };
    queue.assign(out, ct::range(inner, inner, inner), ct::with_prefetch(point, in, 1, 0, 0));
#endif
}
