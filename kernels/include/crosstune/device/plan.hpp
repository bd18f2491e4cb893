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
    /// How many of those axes have a loop mapped to them.
    int axes;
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
