// A 27-point stencil over the interior of a cube:
//   out = centre * in + face * (the 6 face neighbours) + edge * (the 12 edge ones)
//         + corner * (the 8 corner ones).
// With PLANE_ROWS, teams keep planes of so many rows in scratch and registers.
#include "../planes.hpp"

#include <crosstune/portable.hpp>

namespace ct = crosstune;

void stencil27(auto& queue, auto out, auto in, double centre, double face, double edge,
               double corner, ct::index n) {
#if PLANE_ROWS
    march_through_planes<PLANE_ROWS, 32>(queue, out, in, n, [=](auto at) {
        const double sides = at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1);
        const double corners = at(-1, -1) + at(-1, 1) + at(1, -1) + at(1, 1);
        return plane_sums{centre * at(0, 0) + face * sides + edge * corners,
                          face * at(0, 0) + edge * sides + corner * corners};
    });
#else
    const ct::span inner{1, n - 1};
    const auto point = [=](ct::index i, ct::index j, ct::index k) {
        // Summed row by row, so that neighbouring rows that are computed together share the sums.
        const auto axis = [&](ct::index row, ct::index at) { return in(i, row, at); };
        const auto planes = [&](ct::index row, ct::index at) {
            return in(i - 1, row, at) + in(i + 1, row, at);
        };
        const auto weighted = [&](ct::index row, double nearest, double middle, double furthest) {
            return nearest * axis(row, k) +
                   middle * (planes(row, k) + (axis(row, k - 1) + axis(row, k + 1))) +
                   furthest * (planes(row, k - 1) + planes(row, k + 1));
        };
        return weighted(j, centre, face, edge) +
               (weighted(j - 1, face, edge, corner) + weighted(j + 1, face, edge, corner));
    };
    queue.assign(out, ct::range(inner, inner, inner), ct::with_prefetch(point, in, 1, 1, 0));
#endif
}
