#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace bench {

/// Untouched memory on small pages. Successive allocations start a few cache lines further into
/// their first page, so that equal indices of different arrays fall into different cache sets.
class Pages {
public:
    explicit Pages(std::size_t bytes)
        : offset_(next_offset()), bytes_(bytes + offset_),
          start_(
              mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
        if (start_ == MAP_FAILED) {
            throw std::bad_alloc();
        }
        madvise(start_, bytes_, MADV_NOHUGEPAGE);
    }
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;
    ~Pages() { munmap(start_, bytes_); }

    [[nodiscard]] void* data() const { return static_cast<char*>(start_) + offset_; }

private:
    static std::size_t next_offset() {
        static std::size_t allocations = 0;
        return allocations++ * 5 * 64;
    }

    std::size_t offset_;
    std::size_t bytes_;
    void* start_;
};

} // namespace bench
