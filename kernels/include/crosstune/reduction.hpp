// What `reduce` and `scan` combine values with, and what `assign_and_sum` takes.
#pragma once

#include <crosstune/bit_cast.hpp>

namespace crosstune {

/// A function that is associative and commutative, with the value that it leaves others alone by.
template <class T, class Combine>
struct reduction {
    using value = T;

    T identity;
    Combine combine;
};

template <class T, class Combine>
CROSSTUNE_INLINE reduction<T, Combine> reduce_by(T identity, Combine combine) {
    return {identity, combine};
}

/// A value, and where it was found.
template <class T>
struct located {
    T value;
    index at;
};

namespace detail {

template <class T>
CROSSTUNE_INLINE T highest_value() {
    if constexpr (requires { T{} % 2; }) {
        constexpr int digits = 8 * sizeof(T) - (T(-1) < T(0) ? 1 : 0);
        return static_cast<T>(~0ULL >> (64 - digits));
    } else {
        constexpr unsigned infinity = 0x7F800000;
        return static_cast<T>(bit_cast<float>(infinity));
    }
}

template <class T>
CROSSTUNE_INLINE T lowest_value() {
    if constexpr (requires { T{} % 2; }) {
        return static_cast<T>(~highest_value<T>());
    } else {
        return -highest_value<T>();
    }
}

inline constexpr index no_place = 0x7FFFFFFFFFFFFFFF;

} // namespace detail

template <class T>
CROSSTUNE_INLINE auto by_sum() {
    return reduce_by(T{}, [](T a, T b) { return static_cast<T>(a + b); });
}

/// These four pass over NaN. Of equal values, the last two give the one with the lowest `at`.
template <class T>
CROSSTUNE_INLINE auto by_min() {
    return reduce_by(detail::highest_value<T>(), [](T a, T b) { return b < a ? b : a; });
}

template <class T>
CROSSTUNE_INLINE auto by_max() {
    return reduce_by(detail::lowest_value<T>(), [](T a, T b) { return a < b ? b : a; });
}

template <class T>
CROSSTUNE_INLINE auto by_argmin() {
    return reduce_by(located<T>{detail::highest_value<T>(), detail::no_place},
                     [](located<T> a, located<T> b) {
                         return b.value < a.value || (b.value == a.value && b.at < a.at) ? b : a;
                     });
}

template <class T>
CROSSTUNE_INLINE auto by_argmax() {
    return reduce_by(located<T>{detail::lowest_value<T>(), detail::no_place},
                     [](located<T> a, located<T> b) {
                         return a.value < b.value || (b.value == a.value && b.at < a.at) ? b : a;
                     });
}

/// What the body of `assign_and_sum` returns.
template <class Value, class Term>
struct value_and_term {
    Value value;
    Term term;
};

template <class Value, class Term>
CROSSTUNE_INLINE value_and_term<Value, Term> with_term(Value value, Term term) {
    return {value, term};
}

namespace detail {

/// The body of a `sum` that does the same as an `assign_and_sum`.
template <class View, class Body>
CROSSTUNE_INLINE auto storing(View out, Body body) {
    return [=](auto... position) {
        const auto result = body(position...);
        out(position...) = result.value;
        return result.term;
    };
}

} // namespace detail
} // namespace crosstune
