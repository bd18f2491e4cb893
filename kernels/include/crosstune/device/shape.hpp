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
inline launch_shape shape_of(const planned_launch& launch, const launch_settings& of_kernel,
                             const index* most_blocks) {
    const launch_settings settings = detail::changed(
        of_kernel,
        {.teams = launch.teams, .threads = launch.block_threads, .block_y = launch.block_y});
    const index rows =
        launch.axes > 1 && settings.block_y > 0 && settings.block_y <= settings.threads
            ? settings.block_y
            : 1;
    launch_shape shape{{}, {settings.threads / rows, rows, 1}};
    index teams_left = settings.teams > 0 ? settings.teams : __LONG_MAX__;
    if (launch.most_blocks > 0 && launch.most_blocks < teams_left) {
        teams_left = launch.most_blocks;
    }
    for (int axis = 0; axis < 3; ++axis) {
        // With no axes, `threads` counts blocks.
        const index needed =
            launch.axes == 0 ? launch.threads[axis]
                             : (launch.threads[axis] + shape.block[axis] - 1) / shape.block[axis];
        const index allowed = teams_left < most_blocks[axis] ? teams_left : most_blocks[axis];
        shape.grid[axis] = needed < allowed ? needed : allowed;
        teams_left /= shape.grid[axis];
    }
    return shape;
}

} // namespace crosstune
