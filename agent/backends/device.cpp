#include "agent/backends/device.hpp"

#include <numeric>

namespace crosstune::backends {

void Device::load_tools(const DeviceCode& code) {
    const Module module = load(code.image);
    for (const DeviceEntry& entry : code.entries) {
        tools_[entry.name] = function(module, entry);
    }
    // A processor's threads run one after another, and would each stride through all the memory.
    const std::int64_t threads = std::min<std::int64_t>(256, tool("crosstune_hash").most_threads);
    hashing_.block[0] = info_.is_cpu ? 1 : threads;
    hashing_.grid[0] = 4L * info_.units;
    hashes_.resize(hashing_.block[0] * hashing_.grid[0]);
    hashes_on_device_ = allocate(hashes_.size() * sizeof(std::uint64_t));
}

void Device::unload_tools() {
    tools_.clear();
    hashes_on_device_.reset();
    cache_filler_.reset();
}

const DeviceFunction& Device::tool(const std::string& name) const { return tools_.at(name); }

std::uint64_t Device::fingerprint(const arrays::Buffer& buffer, std::size_t bytes) {
    const std::uint64_t words = bytes / sizeof(std::uint64_t);
    run({{&tool("crosstune_hash"),
          hashing_,
          {launch_value(buffer.get()), launch_value(words),
           launch_value(hashes_on_device_.get())}}},
        1);

    download(std::as_writable_bytes(std::span(hashes_)), hashes_on_device_);
    return std::accumulate(hashes_.begin(), hashes_.end(), std::uint64_t{0});
}

} // namespace crosstune::backends
