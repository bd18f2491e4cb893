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
        // How much of the tile lies within the matrices. A GPU compares 32 bits in one step.
        const auto inside = [=](ct::index from, ct::index most) {
            return static_cast<int>(ct::min(n - from, most));
        };
        const int height = inside(top, rows);
        const int breadth = inside(left, columns);
        for (ct::index first = 0; first < n; first += DEPTH) {
            const int depth = inside(first, DEPTH);
            // Beyond the matrices, the blocks hold zeros.
            const auto copy = [&](auto from_a, auto from_b) {
                team.for_each(ct::range(rows, DEPTH), [&](ct::index i, ct::index k) {
                    team.scratch.of_a[i][k] = from_a(i, k);
                });
                team.for_each(ct::range(DEPTH, STRIPS * PACKS), [&](ct::index k, ct::index at) {
                    team.scratch.of_b[at / PACKS][k * PACKS + at % PACKS] = ct::pack_of<double>(
                        [&](ct::index lane) { return from_b(k, at * lanes + lane); });
                });
            };
            const auto of_a = [&](int i, int k) { return a(top + i, first + k); };
            const auto of_b = [&](int k, int j) { return b(first + k, left + j); };
            if (lanes > 1 && height == rows && breadth == columns && depth == DEPTH) {
                copy(of_a, of_b);
            } else {
                copy([&](int i, int k) { return i < height && k < depth ? of_a(i, k) : 0.0; },
                     [&](int k, int j) { return k < depth && j < breadth ? of_b(k, j) : 0.0; });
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
