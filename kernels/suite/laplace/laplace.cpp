// One Jacobi step of Laplace's equation, with the measure that a solver stops by:
//   next(i, j) = (u(i-1, j) + u(i+1, j) + u(i, j-1) + u(i, j+1)) / 4
//   change = the sum of (next - u)^2
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void laplace(auto& queue, auto next, auto change, auto u, ct::index n) {
    const ct::span inner{1, n - 1};
    const auto point = [=](ct::index i, ct::index j) {
        const double mean = 0.25 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1));
        const double step = mean - u(i, j);
        return ct::with_term(mean, step * step);
    };
    queue.assign_and_sum(next, change(0), ct::range(inner, inner),
                         ct::with_prefetch(point, u, 1, 0));
}
