// What `reduce` combines elements with. Each operation brings its identity, so that no reduction
// starts from a zero that does not belong to it.
#pragma once

#include <crosstune/algorithms/objects.hpp>

#include <limits>

namespace crosstune {

/// As with `+`, integers narrower than `int` give an `int`.
struct sum {
    template <class T>
    CROSSTUNE_FUNCTION auto operator()(const T& a, const T& b) const -> decltype(a + b) {
        return a + b;
    }
    template <class T>
    static constexpr T identity() {
        return T{};
    }
};

struct product {
    template <class T>
    CROSSTUNE_FUNCTION auto operator()(const T& a, const T& b) const -> decltype(a * b) {
        return a * b;
    }
    template <class T>
    static constexpr T identity() {
        return T{1};
    }
};

/// It passes over NaN, as `fmin` does.
struct minimum {
    template <class T>
    CROSSTUNE_FUNCTION T operator()(const T& a, const T& b) const {
        return b < a ? b : a;
    }
    template <class T>
        requires std::numeric_limits<T>::is_specialized
    static constexpr T identity() {
        using limits = std::numeric_limits<T>;
        return limits::has_infinity ? limits::infinity() : limits::max();
    }
};

/// It passes over NaN, as `fmax` does.
struct maximum {
    template <class T>
    CROSSTUNE_FUNCTION T operator()(const T& a, const T& b) const {
        return a < b ? b : a;
    }
    template <class T>
        requires std::numeric_limits<T>::is_specialized
    static constexpr T identity() {
        using limits = std::numeric_limits<T>;
        return limits::has_infinity ? static_cast<T>(-limits::infinity()) : limits::lowest();
    }
};

/// A function that is associative and commutative, with the value that it leaves others alone by.
template <class F, class T>
struct operation {
    F function;
    T identity;

    operation(const F& combine, const T& neutral) : function(combine), identity(neutral) {}
};

namespace detail {

/// What does an operation's work.
template <class Operation>
const Operation& function_of(const Operation& operation) {
    return operation; // NOLINT(bugprone-return-const-ref-from-parameter): no temporary is given
}
template <class F, class T>
const F& function_of(const operation<F, T>& operation) {
    return operation.function;
}

template <class Operation, class T>
concept has_generic_identity =
    requires(const Operation& operation) { operation.template identity<T>(); };

template <class Operation, class T>
concept has_identity_function = requires(const Operation& operation) {
    { operation.identity() } -> std::convertible_to<T>;
};

template <class Operation, class T>
concept has_identity_value = requires(const Operation& operation) {
    { operation.identity } -> std::convertible_to<T>;
};

/// With its result deduced it is compiled at once, and so an error leads back to the caller's line.
template <class T, class Operation>
auto identity_of(const Operation& operation) {
    if constexpr (has_generic_identity<Operation, T>) {
        return static_cast<T>(operation.template identity<T>());
    } else if constexpr (has_identity_function<Operation, T>) {
        return static_cast<T>(operation.identity());
    } else {
        static_assert(has_identity_value<Operation, T>,
                      "crosstune: a reduction needs its operation's identity: use sum, product, "
                      "minimum or maximum on numbers, operation(function, identity), or an object "
                      "with a member called identity");
        if constexpr (has_identity_value<Operation, T>) {
            return static_cast<T>(operation.identity);
        } else {
            return T{};
        }
    }
}

} // namespace detail

} // namespace crosstune
