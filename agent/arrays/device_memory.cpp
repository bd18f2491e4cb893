#include "agent/arrays/device_memory.hpp"

#include <algorithm>
#include <vector>

namespace crosstune::arrays {

/// It reads, since the lines that writing leaves would be written back while the kernel is timed.
void DeviceMemory::flush_cache(const platform::DeviceInfo& device) {
    // AMD's cache behind the L2 has up to 256 MiB.
    const bool unreported = !device.reports_last_cache && !device.is_cpu;
    const std::int64_t least =
        unreported ? std::min<std::int64_t>(256 << 20, device.memory_bytes / 128) : 1 << 20;
    const std::size_t bytes = std::max(device.cache_bytes, least) / 8 * 16;
    if (!cache_filler_) {
        cache_filler_ = allocate(bytes);
        // On a processor, pages that were never written are all one page.
        upload(cache_filler_, std::vector(bytes, std::byte{1}));
    }
    fingerprint(cache_filler_, bytes);
}

} // namespace crosstune::arrays
