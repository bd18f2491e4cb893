// Jacobi relaxation of Laplace's equation on a square with a fixed boundary. Each step sets
//   next(i, j) = (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1)) / 4
// and copies the interior of `next` back into `u`.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void jacobi(auto& queue, auto u, auto next, ct::index n, ct::index steps) {
    const auto interior = ct::range(ct::span{1, n - 1}, ct::span{1, n - 1});
    for (ct::index step = 0; step < steps; ++step) {
        queue.assign(next, interior, [=](ct::index i, ct::index j) {
            return 0.25 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));
        });
        queue.assign(u, interior, [=](ct::index i, ct::index j) { return next(i, j); });
    }
}
