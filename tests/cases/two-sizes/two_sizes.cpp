// What the suite does not do: it chooses between arrays of two sizes at run time, calls every
// mathematical function, and has a store and a sum in a single loop.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void two_sizes(auto& queue, auto out, auto total, auto small, auto large, ct::index n) {
    const auto from = n % 2 == 0 ? small : large;
    queue.assign_and_sum(out, total(0), ct::range(n),
                         [=](ct::index i) { return ct::with_term(from(1, i), from(1, i)); });
    queue.sum(total(1), ct::range(n), [=](ct::index i) {
        const double x = out(i);
        const auto y = static_cast<float>(x);
        return ct::exp(x) + ct::log(1 + x) + ct::sin(x) + 2 * ct::cos(x) + ct::pow(x, 1.5) +
               ct::exp(y) + ct::log(1 + y) + ct::sin(y) + 2 * ct::cos(y) + ct::pow(y, 1.5F);
    });
}
