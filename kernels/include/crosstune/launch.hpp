#pragma once

#include <crosstune/config.hpp>

namespace crosstune {

enum class schedule_kind : unsigned char { fixed, dynamic, guided, cyclic, unchanged };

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

/// What `queue.with` changes for some launches. A negative number changes nothing, and nor does a
/// setting that the back end lacks or compiles in.
struct launch_changes {
    index teams = -1;
    int threads = -1;
    int collapse = -1;
    index tile_x = -1;
    index tile_y = -1;
    index tile_z = -1;
    schedule_kind schedule = schedule_kind::unchanged;
    int block_y = -1;
    int prefetch = -1;
};

namespace detail {

inline launch_settings changed(launch_settings settings, const launch_changes& changes) {
    const auto take = [](auto& setting, auto value) { setting = value < 0 ? setting : value; };
    take(settings.teams, changes.teams);
    take(settings.threads, changes.threads);
    take(settings.collapse, changes.collapse);
    take(settings.tile[0], changes.tile_x);
    take(settings.tile[1], changes.tile_y);
    take(settings.tile[2], changes.tile_z);
    take(settings.block_y, changes.block_y);
    take(settings.prefetch, changes.prefetch);
    if (changes.schedule != schedule_kind::unchanged) {
        settings.schedule = changes.schedule;
    }
    return settings;
}

} // namespace detail
} // namespace crosstune
