// Floating types of 8 and 16 bits. They only store: arithmetic is done in `float`, and a result is
// rounded to the nearest when it is assigned.
#pragma once

#include <crosstune/bit_cast.hpp>

#if defined(__FLT16_MAX__) && !defined(CROSSTUNE_TARGET_FORM) &&                                   \
    (defined(__AMDGCN__) || defined(__F16C__) || defined(__aarch64__))
#define CROSSTUNE_NATIVE_HALF
#endif

namespace crosstune {

template <class Bits, int FractionBits>
struct small_float {
    static constexpr int fraction_bits = FractionBits;
    static constexpr int exponent_bits = 8 * sizeof(Bits) - 1 - FractionBits;
    static constexpr unsigned sign_bit = 1U << (exponent_bits + fraction_bits);
    /// With 4 bits of exponent there is no infinity, and only one NaN of each sign.
    static constexpr bool has_infinity = exponent_bits > 4;
    static constexpr unsigned largest_bits =
        sign_bit - 1 - (has_infinity ? 1U << fraction_bits : 1);

    Bits bits;

    small_float() = default;
    CROSSTUNE_INLINE small_float(float value) : bits(static_cast<Bits>(encode(value))) {}
    CROSSTUNE_INLINE operator float() const { return decode(bits); }

    CROSSTUNE_INLINE small_float& operator+=(float term) { return *this = *this + term; }
    CROSSTUNE_INLINE small_float& operator-=(float term) { return *this = *this - term; }
    CROSSTUNE_INLINE small_float& operator*=(float factor) { return *this = *this * factor; }
    CROSSTUNE_INLINE small_float& operator/=(float factor) { return *this = *this / factor; }

private:
    static constexpr bool is_half = fraction_bits == 10;
    static constexpr int dropped_bits = 23 - fraction_bits;
    /// Between the biased exponents of `float` and of this type.
    static constexpr unsigned bias_gap = 128 - (1U << (exponent_bits - 1));

    static CROSSTUNE_INLINE unsigned encode(float value) {
        if constexpr (is_half) {
#if defined(__CUDA_ARCH__)
            unsigned short half;
            asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
            return half;
#elif defined(CROSSTUNE_NATIVE_HALF)
            return detail::bit_cast<unsigned short>(static_cast<_Float16>(value));
#endif
        }
        const auto whole = detail::bit_cast<unsigned>(value);
        const unsigned sign = (whole >> 31) * sign_bit;
        const unsigned size = whole & 0x7FFFFFFF;
        if (size > 0x7F800000) {
            return sign | (sign_bit - 1);
        }
        const unsigned exponent = size >> 23;
        const bool is_subnormal = bias_gap > 0 && exponent <= bias_gap;
        const unsigned shift = dropped_bits + (is_subnormal ? bias_gap + 1 - exponent : 0);
        if (shift > 24) {
            return sign;
        }
        const unsigned exact =
            is_subnormal ? (size & 0x7FFFFF) | 0x800000 : size - (bias_gap << 23);
        const unsigned rounded = (exact + (1U << (shift - 1)) - 1 + (exact >> shift & 1)) >> shift;
        return sign | (rounded > largest_bits ? largest_bits + (has_infinity ? 1 : 0) : rounded);
    }

    static CROSSTUNE_INLINE float decode(Bits stored) {
        if constexpr (is_half) {
#if defined(__CUDA_ARCH__)
            float value;
            asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(stored));
            return value;
#elif defined(CROSSTUNE_NATIVE_HALF)
            return detail::bit_cast<_Float16>(stored);
#endif
        }
        const unsigned size = stored & (sign_bit - 1);
        const unsigned sign = stored >= sign_bit ? 0x80000000 : 0;
        if (bias_gap == 0 || size > largest_bits) {
            return detail::bit_cast<float>(sign | (size << dropped_bits) |
                                           (bias_gap == 0 ? 0 : 0x7F800000));
        }
        if (size >> fraction_bits == 0) {
            const unsigned least = (bias_gap + 1 - fraction_bits) << 23;
            return static_cast<float>(size) * detail::bit_cast<float>(sign | least);
        }
        return detail::bit_cast<float>(sign | ((size << dropped_bits) + (bias_gap << 23)));
    }
};

using f16 = small_float<unsigned short, 10>;
using bf16 = small_float<unsigned short, 7>;
using fp8 = small_float<unsigned char, 3>;
using fp8_e5m2 = small_float<unsigned char, 2>;

} // namespace crosstune
