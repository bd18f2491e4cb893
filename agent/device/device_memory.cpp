#include "agent/device/device_memory.hpp"

#include <algorithm>
#include <vector>

namespace crosstune {

/// It reads, since the lines that writing leaves would be written back while the kernel is timed.
void DeviceMemory::flush_cache(std::int64_t cache_bytes) {
    const std::size_t bytes = std::max<std::int64_t>(cache_bytes, 1 << 20) / 8 * 16;
    if (!cache_filler_) {
        cache_filler_ = allocate(bytes);
        // On a processor, pages that were never written are all one page.
        upload(cache_filler_, std::vector(bytes, std::byte{1}));
    }
    fingerprint(cache_filler_, bytes);
}

} // namespace crosstune
