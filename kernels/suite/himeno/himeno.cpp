// One iteration of Ryutaro Himeno's benchmark: point-Jacobi on the pressure Poisson equation, with
// a 19-point stencil and coefficients that vary in space.
//   s = a0..2 * (next neighbours) + b0..2 * (mixed differences) + c0..2 * (previous ones) + source
//   change = (s * a3 - p) * mask;  residual = sum of change^2;  p += omega * change
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void himeno(auto& queue, auto p, auto residual, auto next, auto a, auto b, auto c, auto source,
            auto mask, float omega, ct::index ni, ct::index nj, ct::index nk) {
    const auto interior = ct::range(ct::span{1, ni - 1}, ct::span{1, nj - 1}, ct::span{1, nk - 1});
    const auto point = [=](ct::index i, ct::index j, ct::index k) {
        const float ij =
            p(i + 1, j + 1, k) - p(i + 1, j - 1, k) - p(i - 1, j + 1, k) + p(i - 1, j - 1, k);
        const float jk =
            p(i, j + 1, k + 1) - p(i, j - 1, k + 1) - p(i, j + 1, k - 1) + p(i, j - 1, k - 1);
        const float ik =
            p(i + 1, j, k + 1) - p(i - 1, j, k + 1) - p(i + 1, j, k - 1) + p(i - 1, j, k - 1);
        const float s = a(0, i, j, k) * p(i + 1, j, k) + a(1, i, j, k) * p(i, j + 1, k) +
                        a(2, i, j, k) * p(i, j, k + 1) + b(0, i, j, k) * ij + b(1, i, j, k) * jk +
                        b(2, i, j, k) * ik + c(0, i, j, k) * p(i - 1, j, k) +
                        c(1, i, j, k) * p(i, j - 1, k) + c(2, i, j, k) * p(i, j, k - 1) +
                        source(i, j, k);
        const float change = (s * a(3, i, j, k) - p(i, j, k)) * mask(i, j, k);
        return ct::with_term(p(i, j, k) + omega * change, change * change);
    };
    const auto leading = [=](const auto& fetch, ct::index i, ct::index j, ct::index k) {
        CROSSTUNE_UNROLL
        for (int m = 0; m < 3; ++m) {
            fetch(a(m, i, j, k));
            fetch(b(m, i, j, k));
            fetch(c(m, i, j, k));
        }
        fetch(a(3, i, j, k));
        fetch(source(i, j, k));
        fetch(mask(i, j, k));
        fetch(p(i + 1, j + 1, k));
    };
    queue.assign_and_sum(next, residual(0), interior, ct::with_prefetch(point, leading));
    queue.assign(p, interior, [=](ct::index i, ct::index j, ct::index k) { return next(i, j, k); });
}
