// The arguments of a user's function. Each kind says what the function receives (`parameter`), and
// has an accessor, which gives that for an index on the device.
#pragma once

#include <crosstune/algorithms/buffer.hpp>

namespace crosstune {

/// A whole collection, as a function on the device sees it.
template <class T>
class slice {
public:
    CROSSTUNE_FUNCTION slice(T* data, index size) : data_(data), size_(size) {}

    template <class Writable>
        requires std::same_as<const Writable, T>
    CROSSTUNE_FUNCTION slice(const slice<Writable>& other) : slice(other.begin(), other.size()) {}

    CROSSTUNE_FUNCTION T& operator[](index i) const { return data_[i]; }
    [[nodiscard]] CROSSTUNE_FUNCTION index size() const { return size_; }
    [[nodiscard]] CROSSTUNE_FUNCTION T* begin() const { return data_; }
    [[nodiscard]] CROSSTUNE_FUNCTION T* end() const { return data_ + size_; }

private:
    T* data_;
    index size_;
};

} // namespace crosstune

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

struct index_argument {
    using parameter = index;

    CROSSTUNE_INLINE static index at(index i) { return i; }
};

template <class Value>
struct value_argument {
    using parameter = const Value&;

    Value value;

    CROSSTUNE_INLINE const Value& at(index /*i*/) const { return value; }
};

template <class T>
struct element_accessor {
    using parameter = T&;

    T* data;

    CROSSTUNE_INLINE T& at(index i) const { return data[i]; }
};

/// A collection, which is written unless `T` is const. The function gets one element at a time,
/// or with `Whole` a slice.
template <class T, memory Where, bool Whole = false>
struct array_argument {
    using value = std::remove_const_t<T>;
    using accessor = std::conditional_t<Whole, value_argument<slice<T>>, element_accessor<T>>;
    using parameter = typename accessor::parameter;
    static constexpr memory where = Where;

    T* data;
    index size;
    /// False for an output whose every element is set, which need not be uploaded.
    bool is_read = true;

    [[nodiscard]] array_argument<const T, Where, Whole> read_only() const { return {data, size}; }
    [[nodiscard]] array_argument<T, Where, true> whole() const { return {data, size}; }
};

template <class C>
array_argument<element_of<C>, memory_of<C>> array_of(C& elements) {
    return {std::data(elements), static_cast<index>(std::size(elements))};
}

template <std::size_t Number, class Accessor>
struct numbered {
    Accessor accessor;
};

/// A function with its arguments: the body of a launch. Devices have no std::tuple.
template <class Result, class F, class Numbers, class... Accessor>
struct call;

template <class Result, class F, std::size_t... Number, class... Accessor>
struct call<Result, F, std::index_sequence<Number...>, Accessor...>
    : numbered<Number, Accessor>... {
    F function;

    CROSSTUNE_INLINE Result operator()(index i) const {
        return static_cast<Result>(
            function(static_cast<const numbered<Number, Accessor>&>(*this).accessor.at(i)...));
    }
};

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND
