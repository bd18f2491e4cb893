// A sparse matrix in compressed rows (CSR) times a vector:
//   y(i) = the sum of values(at) * x(columns(at)), for starts(i) <= at < starts(i + 1).
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void spmv(auto& queue, auto y, auto values, auto columns, auto starts, auto x, ct::index n,
          ct::index /*per_row*/) {
    queue.assign(y, ct::range(n), [=](ct::index i) {
        double sum = 0;
        for (ct::index at = starts(i); at < starts(i + 1); ++at) {
            sum += values(at) * x(columns(at));
        }
        return sum;
    });
}
