// The transpose of a square matrix: out(j, i) = in(i, j).
// A team moves one tile through its scratch, so that both arrays are walked along their rows.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

#ifndef TILE
#define TILE 32
#endif

void transpose(auto& queue, auto out, auto in, ct::index n) {
    // The padding keeps a column from sharing cache sets, or banks of shared memory.
    struct tile {
        double at[TILE][TILE + 1];
    };
    const auto move = [=](auto& team, ct::index down, ct::index across) {
        const ct::span rows{down * TILE, ct::min(down * TILE + TILE, n)};
        const ct::span columns{across * TILE, ct::min(across * TILE + TILE, n)};
        team.for_each(ct::range(rows, columns), [&](ct::index i, ct::index j) {
            team.scratch.at[i - rows.begin][j - columns.begin] = in(i, j);
        });
        team.assign(out, ct::range(columns, rows), [&](ct::index j, ct::index i) {
            return team.scratch.at[i - rows.begin][j - columns.begin];
        });
    };
    const ct::index tiles = (n + TILE - 1) / TILE;
    queue.for_each_team(ct::range(tiles, tiles), ct::team_of<256, tile>{}, move);
}
