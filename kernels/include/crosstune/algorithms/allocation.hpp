// Untyped memory of any kind, and copies between kinds.
#pragma once

#include <crosstune/algorithms/backend.hpp>

#include <cstring>
#include <new>
#include <utility>

namespace crosstune {

/// Bytes that the algorithms and buffers have copied between the host's memory and a device's.
struct transfer_bytes {
    std::size_t uploaded = 0;
    std::size_t downloaded = 0;
};

namespace detail {
inline thread_local transfer_bytes transferred;
} // namespace detail

/// What the calling thread has copied so far. What a driver migrates by itself is not counted.
inline transfer_bytes transferred() { return detail::transferred; }

} // namespace crosstune

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

// `Backend` is a parameter so that the host's needs no members for memory that it does not have.
template <memory Backing, class Backend = backend>
class allocation {
public:
    allocation() = default;

    explicit allocation(std::size_t bytes) {
        if (bytes == 0) {
            return;
        }
        if constexpr (Backing == memory::host) {
            data_ = ::operator new(bytes, alignment);
        } else {
            data_ = Backend::allocate(bytes, Backing);
        }
    }

    allocation(allocation&& other) noexcept : data_(std::exchange(other.data_, nullptr)) {}

    allocation& operator=(allocation other) noexcept {
        std::swap(data_, other.data_);
        return *this;
    }

    ~allocation() {
        if constexpr (Backing == memory::host) {
            ::operator delete(data_, alignment);
        } else if (data_ != nullptr) {
            Backend::release(data_);
        }
    }

    [[nodiscard]] void* data() const { return data_; }

private:
    /// As the GPUs' allocations have.
    static constexpr std::align_val_t alignment{256};

    void* data_ = nullptr;
};

template <memory To, memory From, class Backend = backend>
void copy_bytes(void* to, const void* from, std::size_t bytes) {
    constexpr bool to_host = Backend::backing(To) == memory::host;
    constexpr bool from_host = Backend::backing(From) == memory::host;
    if (bytes == 0) {
        return;
    }
    if constexpr (to_host && from_host) {
        std::memmove(to, from, bytes);
    } else {
        Backend::copy(to, To, from, From, bytes);
        transferred.uploaded += from_host ? bytes : 0;
        transferred.downloaded += to_host ? bytes : 0;
    }
}

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND
