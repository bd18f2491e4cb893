// A Gauss-Seidel sweep of a 5-point stencil, in place:
//   u(i, j) = (u(i, j) + u(i+1, j) + u(i, j+1) + u(i-1, j) + u(i, j-1)) / 5,
// where the last two are new values. So only the blocks of one anti-diagonal are independent.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

#ifndef BLOCK
#define BLOCK 16
#endif

void wavefront(auto& queue, auto u, ct::index n) {
    const ct::index blocks = (n - 2 + BLOCK - 1) / BLOCK;
    for (ct::index front = 0; front < 2 * blocks - 1; ++front) {
        const ct::span rows{ct::max(front - blocks + 1, 0L), ct::min(front + 1, blocks)};
        queue.for_each(ct::range(rows), [=](ct::index row) {
            const ct::index top = 1 + row * BLOCK;
            const ct::index left = 1 + (front - row) * BLOCK;
            for (ct::index i = top; i < ct::min(top + BLOCK, n - 1); ++i) {
                for (ct::index j = left; j < ct::min(left + BLOCK, n - 1); ++j) {
                    u(i, j) =
                        0.2 * (u(i, j) + u(i + 1, j) + u(i, j + 1) + u(i - 1, j) + u(i, j - 1));
                }
            }
        });
    }
}
