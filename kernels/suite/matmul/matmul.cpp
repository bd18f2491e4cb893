// The dense product of row-major square matrices: c(i, j) = the sum over k of a(i, k) * b(k, j).
// A body keeps ROWS by PACKS packs of c in registers. With PANELS, the columns of b that it reads
// are first copied so that they lie together; the copy is part of the time.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

#ifndef ROWS
#define ROWS 4
#define PACKS 2
#define PANELS 1
#endif

void matmul(auto& queue, auto c, auto a, auto b, auto panels, ct::index n) {
    constexpr ct::index lanes = ct::pack_size<double>;
    constexpr ct::index width = PACKS * lanes;
    const ct::index strips = (n + width - 1) / width;
    const auto from_b = [=](ct::index strip, ct::index k, ct::index column) {
        return b(k, ct::min(strip * width + column, n - 1));
    };
    const auto panel = [=](ct::index strip, ct::index k, ct::index column) -> double& {
        return panels((strip * n + k) * width + column);
    };
    if constexpr (PANELS) {
        queue.for_each(ct::range(n, strips), [=](ct::index k, ct::index strip) {
            for (ct::index column = 0; column < width; ++column) {
                panel(strip, k, column) = from_b(strip, k, column);
            }
        });
    }
    queue.for_each(ct::range((n + ROWS - 1) / ROWS, strips), [=](ct::index band, ct::index strip) {
        ct::pack<double> sums[ROWS * PACKS]{};
        for (ct::index k = 0; k < n; ++k) {
            CROSSTUNE_UNROLL
            for (int at = 0; at < ROWS * PACKS; ++at) {
                const auto row_of_b = ct::pack_of<double>([&](ct::index lane) {
                    const ct::index column = at % PACKS * lanes + lane;
                    return PANELS ? panel(strip, k, column) : from_b(strip, k, column);
                });
                sums[at] += a(ct::min(band * ROWS + at / PACKS, n - 1), k) * row_of_b;
            }
        }
        CROSSTUNE_UNROLL
        for (int at = 0; at < ROWS * PACKS; ++at) {
            ct::unpack<double>(sums[at], [&](ct::index lane, double sum) {
                const ct::index i = band * ROWS + at / PACKS;
                const ct::index j = strip * width + at % PACKS * lanes + lane;
                if (i < n && j < n) {
                    c(i, j) = sum;
                }
            });
        }
    });
}
