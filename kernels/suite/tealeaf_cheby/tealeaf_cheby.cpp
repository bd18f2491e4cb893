// One Chebyshev step of heat conduction, as in TeaLeaf. kx and ky are the conductivities of each
// cell's left and lower faces, and A u = u + the sum over its faces of k * (u - the neighbour's u):
//   w = A u;  r = u0 - w;  p = alpha * p + beta * r;  and then u += p.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void tealeaf_cheby(auto& queue, auto u, auto p, auto r, auto w, auto u0, auto kx, auto ky,
                   double alpha, double beta, ct::index n) {
    const auto interior = ct::range(ct::span{1, n - 1}, ct::span{1, n - 1});
    const auto step = [=](ct::index i, ct::index j) {
        const double here = u(i, j);
        const double product =
            here + kx(i, j) * (here - u(i, j - 1)) + kx(i, j + 1) * (here - u(i, j + 1)) +
            ky(i, j) * (here - u(i - 1, j)) + ky(i + 1, j) * (here - u(i + 1, j));
        const double residual = u0(i, j) - product;
        r(i, j) = residual;
        p(i, j) = alpha * p(i, j) + beta * residual;
        return product;
    };
    queue.assign(w, interior, ct::with_writes(step, r, p));
    queue.for_each(interior, [=](ct::index i, ct::index j) { u(i, j) += p(i, j); });
}
