// What an algorithm runs over: up to five collections, and context that every element shares.
#pragma once

#include <crosstune/algorithms/arguments.hpp>

#include <tuple>

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

/// It only refers to its elements, as a std::span or std::string_view does, or is a C array.
template <class C>
concept borrowed_collection =
    std::is_array_v<C> || requires { C::extent; } || requires { typename C::traits_type; };

template <class Context>
auto context_argument(const Context& context) {
    if constexpr (collection<const Context> &&
                  (!plain_data<Context> || borrowed_collection<Context>)) {
        static_assert(plain_data<value_of<const Context>>,
                      "crosstune: the elements of a collection in the context must be plain data");
        return array_of(context).read_only().whole();
    } else {
        static_assert(plain_data<Context>,
                      "crosstune: context must be plain data, or a collection of plain data");
        return value_argument<Context>{context};
    }
}

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND

namespace crosstune::inline CROSSTUNE_BACKEND {

/// Refers to its collections, as a std::span does, and holds copies of plain context.
template <class Arrays, class Context = std::tuple<>>
struct inputs;

template <class First, class... Other, class... Context>
struct inputs<std::tuple<First, Other...>, std::tuple<Context...>> {
    /// Results go where the first collection lives.
    static constexpr memory home = First::where;
    using first_value = typename First::value;

    std::tuple<First, Other...> arrays;
    std::tuple<Context...> context;

    /// The function gets these after the elements. A vector, span or buffer arrives as a `slice`.
    template <class... More>
    [[nodiscard]] auto with(const More&... more) const {
        auto all = std::tuple_cat(context, std::make_tuple(detail::context_argument(more)...));
        return inputs<decltype(arrays), decltype(all)>{arrays, all};
    }

    /// Throws unless the collections have one length.
    [[nodiscard]] index length(const char* algorithm) const {
        const index first = std::get<0>(arrays).size;
        int number = 0;
        const auto check = [&](index size) {
            ++number;
            if (size != first) {
                throw std::invalid_argument(std::string("crosstune: ") + algorithm +
                                            ": collection " + std::to_string(number) + " has " +
                                            std::to_string(size) + " elements, but the first has " +
                                            std::to_string(first));
            }
        };
        std::apply([&](const auto&... array) { (check(array.size), ...); }, arrays);
        return first;
    }

    /// The function's arguments. With `InPlace` the first keeps its right to be written.
    template <bool InPlace = false>
    [[nodiscard]] auto arguments() const {
        const auto of = [](const First& first, const Other&... other) {
            if constexpr (InPlace) {
                return std::make_tuple(first, other.read_only()...);
            } else {
                return std::make_tuple(first.read_only(), other.read_only()...);
            }
        };
        return std::tuple_cat(std::apply(of, arrays), context);
    }
};

template <class... C>
[[nodiscard]] auto over(C&&... collections) {
    static_assert(sizeof...(C) >= 1 && sizeof...(C) <= 5,
                  "crosstune: an algorithm runs over one to five collections");
    static_assert((collection<C> && ...),
                  "crosstune: a collection must be contiguous, as a std::vector, std::span or "
                  "buffer is; values that all elements share go in over(...).with(...)");
    static_assert((element<detail::value_of<C>> && ...),
                  "crosstune: a collection's elements must be plain data that can be "
                  "default-constructed and assigned");
    const auto arrays = std::make_tuple(detail::array_of(collections)...);
    return inputs<std::remove_const_t<decltype(arrays)>>{arrays, {}};
}

} // namespace crosstune::inline CROSSTUNE_BACKEND

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

template <class In>
inline constexpr bool is_inputs = false;
template <class Arrays, class Context>
inline constexpr bool is_inputs<inputs<Arrays, Context>> = true;

/// A single collection needs no `over`.
template <class In>
auto inputs_of(In& in) {
    if constexpr (is_inputs<std::remove_const_t<In>>) {
        return in;
    } else {
        return over(in);
    }
}

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND
