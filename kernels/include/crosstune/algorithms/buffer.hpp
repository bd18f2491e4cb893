// Arrays in host, managed or device memory, and explicit transfers between them.
#pragma once

#include <crosstune/algorithms/allocation.hpp>
#include <crosstune/algorithms/concepts.hpp>

#include <string>
#include <vector>

namespace crosstune::inline CROSSTUNE_BACKEND {

/// Owns its elements, which start with no value. On every back end, those in device memory are
/// closed to the host, so that a program which compiles for one is right for all.
template <class T, memory Where>
class buffer {
    static_assert(element<T>, "crosstune: a buffer's elements must be plain data");
    static constexpr memory backing = detail::backend::backing(Where);
    static constexpr bool open = Where != memory::device;

public:
    using value_type = T;

    buffer() = default;

    explicit buffer(std::size_t size) : allocation_(bytes_for(size)), size_(size) {}

    /// Takes over the elements, and copies them only if the two kinds of memory differ here.
    template <memory From>
    explicit buffer(buffer<T, From>&& other) : size_(other.size_) {
        if constexpr (buffer<T, From>::backing == backing) {
            allocation_ = std::move(other.allocation_);
        } else {
            allocation_ = detail::allocation<backing>(size_ * sizeof(T));
            detail::copy_bytes<Where, From>(data(), other.data(), size_ * sizeof(T));
            other.allocation_ = {};
        }
        other.size_ = 0;
    }

    buffer(buffer&& other) noexcept
        : allocation_(std::move(other.allocation_)), size_(std::exchange(other.size_, 0)) {}

    buffer& operator=(buffer&& other) noexcept {
        allocation_ = std::move(other.allocation_);
        size_ = std::exchange(other.size_, 0);
        return *this;
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }

    /// For device memory, an address on the device.
    [[nodiscard]] T* data() { return static_cast<T*>(allocation_.data()); }
    [[nodiscard]] const T* data() const { return static_cast<const T*>(allocation_.data()); }

    // clang-format off
    T& operator[](std::size_t i) requires open { return data()[i]; }
    const T& operator[](std::size_t i) const requires open { return data()[i]; }
    [[nodiscard]] T* begin() requires open { return data(); }
    [[nodiscard]] const T* begin() const requires open { return data(); }
    [[nodiscard]] T* end() requires open { return data() + size_; }
    [[nodiscard]] const T* end() const requires open { return data() + size_; }
    // clang-format on

private:
    template <class, memory>
    friend class buffer;

    static std::size_t bytes_for(std::size_t size) {
        if (size > __LONG_MAX__ / sizeof(T)) {
            throw std::length_error("crosstune: a buffer cannot have " + std::to_string(size) +
                                    " elements of " + std::to_string(sizeof(T)) + " bytes");
        }
        return size * sizeof(T);
    }

    detail::allocation<backing> allocation_;
    std::size_t size_ = 0;
};

template <class T>
using host_buffer = buffer<T, memory::host>;
template <class T>
using managed_buffer = buffer<T, memory::managed>;
template <class T>
using device_buffer = buffer<T, memory::device>;

} // namespace crosstune::inline CROSSTUNE_BACKEND

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

template <class C>
inline constexpr memory memory_of = memory::host;
template <class T, memory Where>
inline constexpr memory memory_of<buffer<T, Where>> = Where;
template <class T, memory Where>
inline constexpr memory memory_of<const buffer<T, Where>> = Where;

/// Const if the collection's elements are.
template <class C>
using element_of = std::remove_pointer_t<decltype(std::data(std::declval<C&>()))>;

template <class C>
using value_of = std::remove_const_t<element_of<C>>;

/// Where a launch writes a result that is wanted in that memory.
template <class T, memory Wanted>
using result_buffer = buffer<T, backend::reaches(Wanted) ? Wanted : memory::device>;

template <class To, class From>
void copy_elements(const char* algorithm, To& to, const From& from) {
    static_assert(std::is_same_v<element_of<To>, value_of<const From>>,
                  "crosstune: a transfer needs a destination that is not const, with the source's "
                  "type of element");
    if (std::size(to) != std::size(from)) {
        throw std::invalid_argument(std::string("crosstune: ") + algorithm + ": the source has " +
                                    std::to_string(std::size(from)) +
                                    " elements and the destination " +
                                    std::to_string(std::size(to)));
    }
    copy_bytes<memory_of<To>, memory_of<From>>(std::data(to), std::data(from),
                                               std::size(from) * sizeof(element_of<To>));
}

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND

namespace crosstune::inline CROSSTUNE_BACKEND {

template <class T, memory Where = memory::device>
[[nodiscard]] buffer<T, Where> allocate(std::size_t size) {
    return buffer<T, Where>(size);
}

template <class T, memory Where, collection From>
void upload(buffer<T, Where>& to, const From& from) {
    detail::copy_elements("upload", to, from);
}

template <memory Where = memory::device, collection From>
[[nodiscard]] buffer<detail::value_of<const From>, Where> upload(const From& from) {
    buffer<detail::value_of<const From>, Where> to(std::size(from));
    upload(to, from);
    return to;
}

template <collection To, class T, memory Where>
void download(To&& to, const buffer<T, Where>& from) {
    detail::copy_elements("download", to, from);
}

template <class T, memory Where>
[[nodiscard]] std::vector<T> download(const buffer<T, Where>& from) {
    if constexpr (collection<std::vector<T>>) {
        std::vector<T> to(from.size());
        download(to, from);
        return to;
    } else {
        // A vector of bool packs its bits.
        const auto bytes = upload<memory::host>(from);
        return std::vector<T>(bytes.begin(), bytes.end());
    }
}

} // namespace crosstune::inline CROSSTUNE_BACKEND
