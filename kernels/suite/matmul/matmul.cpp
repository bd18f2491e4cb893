// The dense product of row-major square matrices: c(i, j) = the sum over k of a(i, k) * b(k, j).
// A team computes one tile of c. It copies DEPTH steps of k at a time from a and b to its scratch,
// and each of its BANDS by STRIPS members keeps ROWS by PACKS packs of the tile in registers.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

#ifndef ROWS
#define ROWS 4
#define PACKS 2
#define BANDS 16
#define STRIPS 16
#define DEPTH 16
#endif

void matmul(auto& queue, auto c, auto a, auto b, ct::index n) {
    using pack = ct::pack<double>;
    constexpr ct::index lanes = ct::pack_size<double>;
    constexpr ct::index width = PACKS * lanes;
    constexpr ct::index rows = BANDS * ROWS;
    constexpr ct::index columns = STRIPS * width;
    // The padding keeps their rows from sharing cache sets, or banks of shared memory.
    struct blocks {
        pack of_b[STRIPS][DEPTH * PACKS + (lanes == 1 ? 1 : PACKS)];
        double of_a[rows][DEPTH + lanes];
    };
    struct sums {
        pack at[ROWS * PACKS];
    };
    const auto tile = [=](auto& team, ct::index down, ct::index across) {
        const ct::index top = down * rows;
        const ct::index left = across * columns;
        team.each([](ct::index /*member*/, sums& own) { own = {}; });
        for (ct::index first = 0; first < n; first += DEPTH) {
            // Beyond the matrices, the blocks hold zeros.
            const auto copy = [&](auto from_a, auto from_b) {
                team.for_each(ct::range(rows, DEPTH), [&](ct::index i, ct::index k) {
                    team.scratch.of_a[i][k] = from_a(top + i, first + k);
                });
                team.for_each(ct::range(DEPTH, STRIPS * PACKS), [&](ct::index k, ct::index at) {
                    team.scratch.of_b[at / PACKS][k * PACKS + at % PACKS] =
                        ct::pack_of<double>([&](ct::index lane) {
                            return from_b(first + k, left + at * lanes + lane);
                        });
                });
            };
            if (lanes > 1 && top + rows <= n && left + columns <= n && first + DEPTH <= n) {
                copy(a, b);
            } else {
                copy([&](ct::index i, ct::index k) { return i < n && k < n ? a(i, k) : 0.0; },
                     [&](ct::index k, ct::index j) { return k < n && j < n ? b(k, j) : 0.0; });
            }
            team.each([&](ct::index member, sums& own) {
                const ct::index band = member / STRIPS;
                const ct::index strip = member % STRIPS;
                if (lanes > 1 && (top + band * ROWS >= n || left + strip * width >= n)) {
                    return;
                }
                sums held = own;
#ifdef CROSSTUNE_FOR_DEVICE
#pragma unroll
#else
#pragma GCC unroll 4
#endif
                for (ct::index k = 0; k < DEPTH; ++k) {
                    CROSSTUNE_UNROLL
                    for (int at = 0; at < ROWS * PACKS; ++at) {
                        held.at[at] += team.scratch.of_a[band * ROWS + at / PACKS][k] *
                                       team.scratch.of_b[strip][k * PACKS + at % PACKS];
                    }
                }
                own = held;
            });
        }
        team.each([&](ct::index member, sums& own) {
            CROSSTUNE_UNROLL
            for (int at = 0; at < ROWS * PACKS; ++at) {
                const ct::index i = top + member / STRIPS * ROWS + at / PACKS;
                const ct::index j = left + member % STRIPS * width + at % PACKS * lanes;
                ct::unpack<double>(own.at[at], [&](ct::index lane, double sum) {
                    if (i < n && j + lane < n) {
                        c(i, j + lane) = sum;
                    }
                });
            }
        });
    };
    queue.for_each_team(ct::range((n + rows - 1) / rows, (n + columns - 1) / columns),
                        ct::team_of<BANDS * STRIPS, blocks, sums>{}, tile);
}
