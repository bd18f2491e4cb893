// A sparse matrix in compressed rows (CSR) times a vector:
//   y(i) = the sum of values(at) * x(columns(at)), for starts(i) <= at < starts(i + 1).
// With GATHER a row is summed in vectors, which pays only where gathering is quick.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

#ifndef GATHER
#define GATHER 0
#endif

void spmv(auto& queue, auto y, auto values, auto columns, auto starts, auto x, ct::index n,
          ct::index /*per_row*/) {
    queue.assign(y, ct::range(n), [=](ct::index i) {
        const ct::index first = starts(i);
        const ct::index count = starts(i + 1) - first;
        const auto term = [&](ct::index k) { return values(first + k) * x(columns(first + k)); };
        if constexpr (GATHER) {
            return ct::sum_of(count, term);
        }
        double sum = 0;
        for (ct::index k = 0; k < count; ++k) {
            sum += term(k);
        }
        return sum;
    });
}
