// What the algorithms ask of their arguments. They check these with `static_assert`, so that the
// compiler's first error is a sentence that says what to change.
#pragma once

#include <crosstune/algorithms/config.hpp>

#include <concepts>
#include <iterator>
#include <type_traits>
#include <utility>

namespace crosstune {

namespace detail {

/// On the host nvcc replaces a marked lambda with a type of its own, whose copies are not trivial.
template <class F>
constexpr bool is_nvcc_lambda() {
#ifdef __CUDACC_EXTENDED_LAMBDA__
    return __nv_is_extended_host_device_lambda_closure_type(F);
#else
    return false;
#endif
}

} // namespace detail

/// Its bytes are all of it, so that it can go to a device. std::pair counts.
template <class T>
concept plain_data =
    std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>;

template <class T>
concept element =
    plain_data<T> && std::is_default_constructible_v<T> && std::is_copy_assignable_v<T>;

/// Elements that lie side by side: a std::vector, std::array, std::span, C array or `buffer`.
template <class C>
concept collection = requires(C& elements) {
    requires std::is_pointer_v<decltype(std::data(elements))>;
    { std::size(elements) } -> std::integral;
};

/// A lambda or an object. The address of a function would mean nothing on a device.
template <class F>
concept portable_function = std::is_class_v<F> && (detail::is_nvcc_lambda<F>() || plain_data<F>);

template <class F, class... Parameter>
concept callable_with = requires(const F& function) { function(std::declval<Parameter>()...); };

template <class F, class... Parameter>
using result_of =
    std::remove_cvref_t<decltype(std::declval<const F&>()(std::declval<Parameter>()...))>;

template <class F, class... Parameter>
concept predicate_of = std::same_as<result_of<F, Parameter...>, bool>;

namespace detail {

template <class F>
constexpr bool check_portable() {
    static_assert(portable_function<F>,
                  "crosstune: give a lambda or an object that holds only plain data; pass vectors "
                  "and buffers as context, with over(...).with(...)");
    return portable_function<F>;
}

template <class F, class... Parameter>
constexpr bool check_callable() {
    static_assert(callable_with<F, Parameter...>,
                  "crosstune: the function must be const, and take one element of each collection "
                  "and then the context; only mmap may change an element, and only the first");
    return callable_with<F, Parameter...>;
}

/// For the function of any kind of map.
template <class F, class... Parameter>
constexpr bool check_mapping() {
    if constexpr (check_callable<F, Parameter...>()) {
        static_assert(element<result_of<F, Parameter...>>,
                      "crosstune: a map's function must return plain data that can be "
                      "default-constructed and assigned; to work in place, use mmap");
        return element<result_of<F, Parameter...>>;
    } else {
        return false;
    }
}

template <class F, class... Parameter>
constexpr bool check_predicate() {
    if constexpr (check_callable<F, Parameter...>()) {
        static_assert(predicate_of<F, Parameter...>,
                      "crosstune: a filter's function must return bool");
        return predicate_of<F, Parameter...>;
    } else {
        return false;
    }
}

} // namespace detail

} // namespace crosstune
