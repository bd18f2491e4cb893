// For bodies with loops of their own, which keep sums or a block of results in registers.
#pragma once

#include <crosstune/config.hpp>

#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#define CROSSTUNE_UNROLL _Pragma("GCC unroll 64")
#else
#define CROSSTUNE_UNROLL _Pragma("unroll")
#endif

namespace crosstune {

#ifdef CROSSTUNE_FOR_DEVICE

/// A device's lanes are its threads, so each has a single number.
template <class T>
using pack = T;

namespace detail {
template <class T>
CROSSTUNE_INLINE T lane_of(T value, int /*lane*/) {
    return value;
}
} // namespace detail

#else

/// One vector register. Arithmetic works lane by lane, with another pack or with a `T`.
template <class T>
using pack __attribute__((vector_size(detail::vector_bytes))) = T;

namespace detail {
template <class Pack>
CROSSTUNE_INLINE auto lane_of(Pack value, int lane) {
    return value[lane];
}
} // namespace detail

#endif

template <class T>
inline constexpr int pack_size = sizeof(pack<T>) / sizeof(T);

/// The pack of `value(0)`, `value(1)` and so on.
template <class T, class Value, class... Done>
CROSSTUNE_INLINE pack<T> pack_of(const Value& value, Done... done) {
    if constexpr (sizeof...(Done) == pack_size<T>) {
        return pack<T>{done...};
    } else {
        return pack_of<T>(value, done..., static_cast<T>(value(index{sizeof...(Done)})));
    }
}

/// Calls `use(lane, number)` for each lane.
template <class T, class Use>
CROSSTUNE_INLINE void unpack(pack<T> numbers, const Use& use) {
    CROSSTUNE_UNROLL
    for (int lane = 0; lane < pack_size<T>; ++lane) {
        use(index{lane}, detail::lane_of(numbers, lane));
    }
}

#ifndef CROSSTUNE_FOR_DEVICE
namespace detail {

/// The pack of `term(first)` and those after it.
template <class T, class Term>
CROSSTUNE_INLINE pack<T> vectorised_pack(const Term& term, index first) {
    alignas(pack<T>) T terms[pack_size<T>];
#pragma omp simd
    for (index lane = 0; lane < pack_size<T>; ++lane) {
        terms[lane] = term(first + lane);
    }
    return pack_of<T>([&](index lane) { return terms[lane]; });
}

} // namespace detail
#endif

/// The sum of `term(i)` for `i` from 0 up to `count`, in any order. The calls must not depend on
/// each other.
template <class Term>
CROSSTUNE_INLINE auto sum_of(index count, const Term& term) {
    using T = decltype(+term(count));
    T total{};
    index i = 0;
#if !defined(CROSSTUNE_FOR_DEVICE) && defined(__clang__)
    // With several packs to an iteration, a short loop would never reach its vector form.
#pragma clang loop vectorize(assume_safety) interleave_count(1)
#elif !defined(CROSSTUNE_FOR_DEVICE)
    // GCC keeps the sums of an `omp simd` reduction in memory, which a short loop feels.
    pack<T> sums{};
    for (; i + pack_size<T> <= count; i += pack_size<T>) {
        sums += detail::vectorised_pack<T>(term, i);
    }
    unpack<T>(sums, [&](index /*lane*/, T sum) { total += sum; });
#endif
    for (; i < count; ++i) {
        total += term(i);
    }
    return total;
}

/// The same, where `term(i)` may be called for any `i` below `valid`. The host then fills the last
/// pack with terms that it drops, so a short sum has no second loop for the rest.
template <class Term>
CROSSTUNE_INLINE auto sum_of(index count, [[maybe_unused]] index valid, const Term& term) {
    using T = decltype(+term(count));
    T total{};
    index i = 0;
#ifndef CROSSTUNE_FOR_DEVICE
    // A lane's number may have 32 bits.
    if (count + pack_size<T> <= valid && count < (1 << 30)) {
        pack<T> sums{};
        using lane_number = decltype(+(sums < sums)[0]);
        auto left = pack_of<lane_number>([&](index lane) { return count - lane; });
        for (; i < count; i += pack_size<T>, left -= pack_size<T>) {
            const pack<T> terms = detail::vectorised_pack<T>(term, i);
            sums += left > 0 ? terms : pack<T>{};
        }
        unpack<T>(sums, [&](index /*lane*/, T sum) { total += sum; });
    }
#endif
    for (; i < count; ++i) {
        total += term(i);
    }
    return total;
}

} // namespace crosstune
