// SNAP's transport sweep for one octant and one energy group: diamond differences, from a vacuum.
// With mu, eta and xi twice an angle's cosines over the cell's widths, and x, y and z what enters:
//   psi = (source + mu * x + eta * y + xi * z) / (sigma + mu + eta + xi)
//   2 * psi - x leaves through the opposite face, and so for y and z;  flux = the sum of weight *
//   psi
// Only the blocks of one diagonal plane are independent.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

#ifndef BLOCK
#define BLOCK 16
#endif

void snap_sweep(auto& queue, auto flux, auto source, auto sigma, auto face_x, auto face_y,
                auto face_z, auto mu, auto eta, auto xi, auto weight, ct::index n,
                ct::index angles) {
    queue.for_each(ct::range(n, n, angles), [=](ct::index i, ct::index j, ct::index a) {
        face_x(i, j, a) = face_y(i, j, a) = face_z(i, j, a) = 0;
    });
    const auto solve = [=](ct::index i, ct::index j, ct::index k) {
        const double emitted = source(i, j, k);
        const double absorbed = sigma(i, j, k);
        flux(i, j, k) = ct::sum_of(angles, [&](ct::index a) {
            const double psi = (emitted + mu(a) * face_x(j, k, a) + eta(a) * face_y(i, k, a) +
                                xi(a) * face_z(i, j, a)) /
                               (absorbed + mu(a) + eta(a) + xi(a));
            face_x(j, k, a) = 2 * psi - face_x(j, k, a);
            face_y(i, k, a) = 2 * psi - face_y(i, k, a);
            face_z(i, j, a) = 2 * psi - face_z(i, j, a);
            return weight(a) * psi;
        });
    };
    const ct::index blocks = (n + BLOCK - 1) / BLOCK;
    for (ct::index front = 0; front < 3 * blocks - 2; ++front) {
        const auto plane = ct::range(blocks, blocks).with_row_bounds([=](ct::index x) {
            return ct::span{front - x - blocks + 1, front - x + 1};
        });
        queue.for_each(plane, [=](ct::index x, ct::index y) {
            const ct::index z = front - x - y;
            for (ct::index i = x * BLOCK; i < ct::min(x * BLOCK + BLOCK, n); ++i) {
                for (ct::index j = y * BLOCK; j < ct::min(y * BLOCK + BLOCK, n); ++j) {
                    for (ct::index k = z * BLOCK; k < ct::min(z * BLOCK + BLOCK, n); ++k) {
                        solve(i, j, k);
                    }
                }
            }
        });
    }
}
