#pragma once

#include <crosstune/config.hpp>

namespace crosstune {

enum class schedule_kind : unsigned char { fixed, dynamic, guided, cyclic };

/// The settings that are applied at launch, with no recompile.
struct launch_settings {
    /// Blocks that the range is cut into; 0 makes each tile a block.
    index teams = 0;
    /// An upper limit; 0 leaves it to OpenMP.
    int threads = 0;
    /// How many loops, from the outermost, are shared out.
    int collapse = 1;
    /// Tile sizes, innermost loop first; 0 leaves a loop untiled.
    index tile[3] = {0, 0, 0};
    schedule_kind schedule = schedule_kind::fixed;
    /// On a GPU, the rows that a block's threads are arranged in.
    int block_y = 1;
    /// On the host, how many bytes ahead a body made by `with_prefetch` fetches.
    int prefetch = 0;
};

} // namespace crosstune
