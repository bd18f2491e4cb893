// What the `run` of an exported header is made of.
#pragma once

#include <crosstune/client.hpp>
#include <crosstune/host/convert.hpp>
#include <crosstune/host/queue.hpp>
#include <crosstune/layouts.hpp>

#include <algorithm>
#include <memory>
#include <utility>

namespace crosstune {

/// An array of the application's, as in `{data, {rows, columns}}`.
template <class T>
struct row_major {
    T* data;
    shape sizes;
};

/// The array in a layout, for as long as this lives. It is copied only if the layout is another,
/// and copied back unless it is const.
template <class T, layout How>
class laid_out {
public:
    explicit laid_out(const row_major<T>& array)
        : data_(array.data), plain_(map_layout({How.rank}, array.sizes, sizeof(T))),
          map_(map_layout(How, array.sizes, sizeof(T))) {
        for (int d = 0; d < How.rank && !copy_; ++d) {
            if (How.lanes != 1 || map_.stride[d] != plain_.stride[d]) {
                copy_ = std::make_unique_for_overwrite<elements>(map_.elements);
                convert<element>(data_, plain_, copy_.get(), map_);
            }
        }
    }
    laid_out(const laid_out&) = delete;
    laid_out& operator=(const laid_out&) = delete;
    ~laid_out() {
        if constexpr (!std::is_const_v<T>) {
            if (copy_) {
                convert<element>(copy_.get(), map_, data_, plain_);
            }
        }
    }

    [[nodiscard]] view_in<T, How> view() const { return view_in<T, How>(handle()); }

    [[nodiscard]] bool has_shape(const shape& sizes) const {
        return std::equal(sizes.extent, sizes.extent + How.rank, map_.extent);
    }

    /// With its strides compiled in. The array must have that shape.
    template <shape Sizes>
    [[nodiscard]] auto view_of_shape() const {
        return [this]<int... D>(std::integer_sequence<int, D...>) {
            constexpr mapping map = map_layout(How, Sizes, sizeof(T));
            return with_strides<view_in<T, How>, map.stride[D]...>(handle());
        }(std::make_integer_sequence<int, How.rank>{});
    }

private:
    [[nodiscard]] array_handle handle() const {
        return handle_of<T>(copy_ ? copy_.get() : data_, map_);
    }
    using element = std::remove_const_t<T>;
    using elements = element[]; // NOLINT(modernize-avoid-c-arrays): a vector would fill it first

    T* data_;
    mapping plain_;
    mapping map_;
    std::unique_ptr<elements> copy_;
};

namespace detail {

template <class Fixed, class... All>
using fixed_unless_split =
    std::conditional_t<((std::is_same_v<Fixed, All> ||
                         !std::is_same_v<typename Fixed::plain, typename All::plain>) &&
                        ...),
                       Fixed, typename Fixed::plain>;

} // namespace detail

/// As in a sweep, views of one type whose strides differ stay plain, and so of one type.
template <class Body, class Queue, class... Fixed>
void call_with_fixed_strides(Body& body, const Queue& queue, const Fixed&... views) {
    body(queue, detail::fixed_unless_split<Fixed, Fixed...>(views)...);
}

/// Calls `body` with the answer's variant as a constant, or with the first if it has none.
template <int Count, class Body>
answer with_any_variant(answer chosen, Body&& body) {
    if (!with_variant<Count>(chosen, body)) {
        body(std::integral_constant<int, 0>{});
    }
    return chosen;
}

} // namespace crosstune
