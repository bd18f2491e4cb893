#pragma once

#include "system/file.hpp"

#include <sys/mman.h>

#include <cstddef>

namespace crosstune::inline system {

/// Pages of a file that other processes share, or with no file, private ones.
class MemoryMap {
public:
    MemoryMap(std::size_t bytes, int protection, int fd = -1)
        : bytes_(bytes), data_(::mmap(nullptr, bytes, protection,
                                      fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0)) {
        if (data_ == MAP_FAILED) {
            throw_system_error("cannot map " + std::to_string(bytes) + " bytes");
        }
    }
    MemoryMap(const MemoryMap&) = delete;
    MemoryMap& operator=(const MemoryMap&) = delete;
    ~MemoryMap() { ::munmap(data_, bytes_); }

    [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(data_); }

    void protect(std::size_t offset, std::size_t bytes, int protection) const {
        if (::mprotect(data() + offset, bytes, protection) != 0) {
            throw_system_error("cannot allocate " + std::to_string(bytes) + " bytes");
        }
    }

private:
    std::size_t bytes_;
    void* data_;
};

} // namespace crosstune::inline system
