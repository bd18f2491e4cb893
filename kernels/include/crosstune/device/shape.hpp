// For the host: the grid and the block that a planned launch gets.
#pragma once

#include <crosstune/device/plan.hpp>
#include <crosstune/launch.hpp>

namespace crosstune {

struct launch_shape {
    index grid[3];
    index block[3];
};

/// Blocks stride over what the grid does not cover, so `teams` and the limits may cut it freely.
inline launch_shape shape_of(const planned_launch& launch, const launch_settings& settings,
                             const index* most_blocks) {
    const index rows = launch.axes > 1 ? settings.block_y : 1;
    launch_shape shape{{}, {settings.threads / rows, rows, 1}};
    index teams_left = settings.teams > 0 ? settings.teams : __LONG_MAX__;
    for (int axis = 0; axis < 3; ++axis) {
        const index needed = (launch.threads[axis] + shape.block[axis] - 1) / shape.block[axis];
        const index allowed = teams_left < most_blocks[axis] ? teams_left : most_blocks[axis];
        shape.grid[axis] = needed < allowed ? needed : allowed;
        teams_left /= shape.grid[axis];
    }
    return shape;
}

} // namespace crosstune
