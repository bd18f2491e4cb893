#pragma once

#include "agent/platform/device_info.hpp"
#include "system/interface.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace crosstune::arrays {

/// An address on the device, or OpenCL's memory object. It is freed with its last copy.
using Buffer = std::shared_ptr<void>;

/// Memory apart from the host's. Operations take effect in order, and throw Error.
class DeviceMemory : public Interface {
public:
    virtual Buffer allocate(std::size_t bytes) = 0;
    /// The part of `whole`, from `offset` on, that stands for `on_host`.
    virtual Buffer part(const Buffer& whole, std::size_t offset, std::span<std::byte> on_host) = 0;
    virtual void upload(const Buffer& to, std::span<const std::byte> from) = 0;
    virtual void download(std::span<std::byte> to, const Buffer& from) = 0;
    virtual void copy(const Buffer& to, const Buffer& from, std::size_t bytes) = 0;

    /// A hash of the content, worked out on the device. `bytes` is a multiple of 8.
    virtual std::uint64_t fingerprint(const Buffer& buffer, std::size_t bytes) = 0;
    /// Pushes everything else out of the device's cache.
    void flush_cache(const platform::DeviceInfo& device);

protected:
    Buffer cache_filler_;
};

} // namespace crosstune::arrays
