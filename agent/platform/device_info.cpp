#include "agent/platform/device_info.hpp"

#include <fmt/core.h>

namespace crosstune::platform {

std::optional<std::string> beyond_limits(const Geometry& geometry, const DeviceLimits& limits) {
    const auto too_many = [](std::int64_t wanted, const std::string& what, std::int64_t most) {
        return fmt::format("needs {} {}, and the limit is {}", wanted, what, most);
    };
    for (std::size_t d = 0; d < geometry.block.size(); ++d) {
        const std::string along = std::string(" along ") + "xyz"[d];
        if (geometry.block[d] > limits.block[d]) {
            return too_many(geometry.block[d], "threads in a block" + along, limits.block[d]);
        }
        const auto most_blocks = std::min(limits.grid[d], limits.threads_along / geometry.block[d]);
        if (geometry.grid[d] > most_blocks) {
            return too_many(geometry.grid[d], "blocks" + along, most_blocks);
        }
    }
    const std::int64_t threads = geometry.block[0] * geometry.block[1] * geometry.block[2];
    if (threads > limits.threads) {
        return too_many(threads, "threads in a block", limits.threads);
    }
    if (geometry.shared_bytes > limits.shared_bytes) {
        return too_many(geometry.shared_bytes, "bytes of shared memory", limits.shared_bytes);
    }
    return std::nullopt;
}

} // namespace crosstune::platform
