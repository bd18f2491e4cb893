// A 2-point stencil along a line: out(i) = (in(i - 1) + in(i + 1)) / 2.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void stencil2(auto& queue, auto out, auto in, ct::index n) {
    queue.assign(out, ct::range(ct::span{1, n - 1}),
                 [=](ct::index i) { return 0.5 * (in(i - 1) + in(i + 1)); });
}
