// A 3D stencil of radius 1 that reads each plane of its input once.
#pragma once

#include <crosstune/portable.hpp>

/// What the 3 by 3 points of one plane add to the output in that plane, and in the two beside it.
struct plane_sums {
    double own;
    double beside;
};

/// A team takes a tile of Rows by Columns through the planes. The tile of the input that it is at
/// lies in scratch, and each member keeps what the last two planes have added to its point.
/// `sums_of(at)` gives the `plane_sums` from `at(row offset, column offset)`.
template <int Rows, int Columns>
void march_through_planes(auto& queue, auto out, auto in, crosstune::index n, auto sums_of) {
    namespace ct = crosstune;
    struct tile {
        double at[Rows + 2][Columns + 2];
    };
    struct pending {
        double previous;
        double current;
    };
    constexpr ct::index planes = 64;
    const auto count = [=](ct::index size) { return (n - 2 + size - 1) / size; };
    const auto body = [=](auto& team, ct::index part, ct::index band, ct::index strip) {
        const ct::index first = 1 + part * planes;
        for (ct::index i = first - 1; i <= ct::min(first + planes, n - 1); ++i) {
            team.for_each(ct::range(Rows + 2, Columns + 2), [&](ct::index y, ct::index x) {
                team.scratch.at[y][x] =
                    in(i, ct::min(band * Rows + y, n - 1), ct::min(strip * Columns + x, n - 1));
            });
            team.each([&](ct::index member, pending& sums) {
                const ct::index y = 1 + member / Columns;
                const ct::index x = 1 + member % Columns;
                const plane_sums added =
                    sums_of([&](int dy, int dx) { return team.scratch.at[y + dy][x + dx]; });
                if (i > first && band * Rows + y < n - 1 && strip * Columns + x < n - 1) {
                    out(i - 1, band * Rows + y, strip * Columns + x) = sums.previous + added.beside;
                }
                sums = {i < first ? 0 : sums.current + added.own, added.beside};
            });
        }
    };
    queue.for_each_team(ct::range(count(planes), count(Rows), count(Columns)),
                        ct::team_of<Rows * Columns, tile, pending>{}, body);
}
