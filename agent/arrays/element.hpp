// One element of an array: the values that mark it, and when it agrees with the answer.
#pragma once

#include "tuner/kernel/element_values.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace crosstune::arrays {

/// A binade holds the values from one power of 2 to the next. The first holds 0.
inline constexpr std::size_t binades = 2048;
using ByBinade = std::array<double, binades>;

inline std::size_t binade_of(double value) {
    return std::bit_cast<std::uint64_t>(value) >> 52 & (binades - 1);
}

struct Tolerance {
    double rtol = 0;
    /// By the binade of the expected value.
    ByBinade atol{};

    [[nodiscard]] double atol_at(double expected) const { return atol[binade_of(expected)]; }
    /// How far from it an element may be.
    [[nodiscard]] double around(double expected) const {
        return atol_at(expected) + rtol * std::abs(expected);
    }
};

/// For floats a signalling NaN, which any arithmetic changes. Each array's guard and poison
/// differ from all others', so that copying one into another shows too.
template <class T>
T marker(std::size_t position, bool guard) {
    const auto tag = static_cast<std::uint8_t>(0xA5 + 4 * position + (guard ? 2 : 0));
    if constexpr (std::is_same_v<T, float>) {
        return std::bit_cast<float>(0x7FA5A500U | tag);
    } else if constexpr (std::is_same_v<T, double>) {
        return std::bit_cast<double>(0x7FF5A5A5A5A5A500U | tag);
    } else if constexpr (SmallFloat<T>) {
        // These have few NaNs, or just two, so the sign tells poison from a guard.
        const unsigned payload = T::has_infinity ? tag % (1U << (T::fraction_bits - 1)) : 0;
        return with_bits<T>((T::largest_bits + 1) | payload | (guard ? 0 : T::sign_bit));
    } else {
        return static_cast<T>(0x0101010101010101U * tag);
    }
}

template <class T>
bool same_bits(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
        return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
    } else if constexpr (SmallFloat<T>) {
        return a.bits == b.bits;
    } else {
        return a == b;
    }
}

template <class T>
bool agrees(T got, T expected, T poison, const Tolerance& tolerance) {
    if (got == expected) {
        return true;
    }
    // For integers the poison is also a value that a variant may rightly compute.
    if (same_bits(expected, poison) || (Floating<T> && same_bits(got, poison))) {
        return same_bits(got, expected);
    }
    const auto distance = got > expected ? static_cast<long double>(got) - expected
                                         : static_cast<long double>(expected) - got;
    return std::isfinite(distance) && distance <= tolerance.around(static_cast<double>(expected));
}

} // namespace crosstune::arrays
