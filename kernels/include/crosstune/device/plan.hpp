// What a planning run leaves in device memory for the host to read.
#pragma once

#include <crosstune/config.hpp>

namespace crosstune {

inline constexpr int max_work_bytes = 2048;

struct planned_launch {
    /// Equals what the launch's device function reports when asked to identify itself.
    const void* site;
    /// The threads along x, y and z that would cover the range without striding.
    unsigned threads[3];
    /// How many of those axes have a loop mapped to them; 0 for teams, which `threads` then counts.
    int axes;
    /// Those that are not negative take the place of the kernel's settings.
    int block_threads;
    int block_y;
    index teams;
    /// If above 0, the grid has no more blocks.
    index most_blocks;
    /// The device function's first argument: the range and all that the body captured.
    alignas(16) unsigned char work[max_work_bytes];
};

struct plan {
    planned_launch* launches;
    index capacity;
    /// Counts on past `capacity`, so the host can plan again with enough room.
    index count;
};

} // namespace crosstune
