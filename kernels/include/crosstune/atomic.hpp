// Updates that several iterations of a launch may make to one element. Each returns the value
// before.
#pragma once

#include <crosstune/bit_cast.hpp>

namespace crosstune {
namespace detail {

/// Keeps an argument from deciding the element's type.
template <class T>
struct same {
    using type = T;
};

template <int Bytes>
struct word_of {
    static_assert(Bytes == 4, "an atomic element has 32 or 64 bits");
    using type = unsigned;
};
template <>
struct word_of<8> {
    using type = unsigned long long;
};

} // namespace detail

/// Replaces the element with `change(element)`, which may be called more than once.
template <class T, class Change>
CROSSTUNE_INLINE T atomic_update(T& element, const Change& change) {
    using word = typename detail::word_of<sizeof(T)>::type;
#if defined(__CUDACC__) || defined(__HIP__)
    auto* place = reinterpret_cast<word*>(&element);
    for (word seen = *static_cast<volatile word*>(place);;) {
        const word before = seen;
        const auto wanted =
            detail::bit_cast<word>(static_cast<T>(change(detail::bit_cast<T>(before))));
        if (wanted == before || (seen = atomicCAS(place, before, wanted)) == before) {
            return detail::bit_cast<T>(before);
        }
    }
#else
    using aliasing_word __attribute__((may_alias)) = word;
    auto* place = reinterpret_cast<aliasing_word*>(&element);
    for (word seen = __atomic_load_n(place, __ATOMIC_RELAXED);;) {
        const auto wanted =
            detail::bit_cast<word>(static_cast<T>(change(detail::bit_cast<T>(seen))));
        if (wanted == seen || __atomic_compare_exchange_n(place, &seen, wanted, true,
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
            return detail::bit_cast<T>(seen);
        }
    }
#endif
}

template <class T>
CROSSTUNE_INLINE T atomic_add(T& element, typename detail::same<T>::type term) {
    using word [[maybe_unused]] = typename detail::word_of<sizeof(T)>::type;
#if defined(__CUDACC__) || defined(__HIP__)
    if constexpr (requires { term % 2; }) {
        // In two's complement, the unsigned addition serves for all.
        return static_cast<T>(
            atomicAdd(reinterpret_cast<word*>(&element), static_cast<word>(term)));
    } else {
        return atomicAdd(&element, term);
    }
#else
    if constexpr (requires { term % 2; }) {
        return __atomic_fetch_add(&element, term, __ATOMIC_RELAXED);
    } else {
        return atomic_update(element, [term](T before) { return before + term; });
    }
#endif
}

template <class T>
CROSSTUNE_INLINE T atomic_min(T& element, typename detail::same<T>::type value) {
    return atomic_update(element, [value](T before) { return value < before ? value : before; });
}

template <class T>
CROSSTUNE_INLINE T atomic_max(T& element, typename detail::same<T>::type value) {
    return atomic_update(element, [value](T before) { return before < value ? value : before; });
}

} // namespace crosstune
