// A dense matrix times a vector: y(i) = the sum over j of a(i, j) * x(j).
// A body sums ROWS rows together, which share their loads of x.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

#ifndef ROWS
#define ROWS 2
#endif

void matvec(auto& queue, auto y, auto a, auto x, ct::index n) {
    constexpr ct::index lanes = ct::pack_size<double>;
    queue.for_each(ct::range((n + ROWS - 1) / ROWS), [=](ct::index band) {
        const auto row = [&](int r) { return ct::min(band * ROWS + r, n - 1); };
        ct::pack<double> sums[ROWS]{};
        ct::index j = 0;
        for (; j + lanes <= n; j += lanes) {
            CROSSTUNE_UNROLL
            for (int r = 0; r < ROWS; ++r) {
                sums[r] +=
                    ct::pack_of<double>([&](ct::index lane) { return a(row(r), j + lane); }) *
                    ct::pack_of<double>([&](ct::index lane) { return x(j + lane); });
            }
        }
        CROSSTUNE_UNROLL
        for (int r = 0; r < ROWS; ++r) {
            double sum =
                ct::sum_of(n - j, [&](ct::index k) { return a(row(r), j + k) * x(j + k); });
            ct::unpack<double>(sums[r], [&](ct::index /*lane*/, double part) { sum += part; });
            y(row(r)) = sum;
        }
    });
}
