// The C++ type that holds each type of element.
#pragma once

#include "tuner/kernel/element_type.hpp"

#include <crosstune/small_float.hpp>

#include <bit>
#include <limits>

namespace crosstune::inline kernel {

/// Calls `visit` with a zero of the C++ type. A `bool` is held as a byte, since it can be poisoned.
template <class Visit>
auto with_element_type(ElementType type, Visit visit) {
    switch (type) {
    case ElementType::f32: return visit(0.0F);
    case ElementType::f64: return visit(0.0);
    case ElementType::f16: return visit(f16{});
    case ElementType::bf16: return visit(bf16{});
    case ElementType::fp8: return visit(fp8{});
    case ElementType::fp8_e5m2: return visit(fp8_e5m2{});
    case ElementType::i8: return visit(static_cast<std::int8_t>(0));
    case ElementType::i16: return visit(static_cast<std::int16_t>(0));
    case ElementType::i32: return visit(static_cast<std::int32_t>(0));
    case ElementType::i64: return visit(static_cast<std::int64_t>(0));
    case ElementType::boolean:
    case ElementType::u8: return visit(static_cast<std::uint8_t>(0));
    case ElementType::u16: return visit(static_cast<std::uint16_t>(0));
    case ElementType::u32: return visit(static_cast<std::uint32_t>(0));
    default: return visit(static_cast<std::uint64_t>(0));
    }
}

template <class T>
concept SmallFloat = requires { T::fraction_bits; };

template <class T>
concept Floating = !std::is_integral_v<T>;

template <SmallFloat T>
T with_bits(unsigned bits) {
    return std::bit_cast<T>(static_cast<decltype(T::bits)>(bits));
}

/// The finite values of a type lie from `lowest` to `highest`.
struct ValueRange {
    double lowest;
    double highest;
};

inline ValueRange range_of(ElementType type) {
    return with_element_type(type, [type]<class T>(T) -> ValueRange {
        if constexpr (SmallFloat<T>) {
            return {-with_bits<T>(T::largest_bits), with_bits<T>(T::largest_bits)};
        } else {
            return {static_cast<double>(std::numeric_limits<T>::lowest()),
                    type == ElementType::boolean
                        ? 1
                        : static_cast<double>(std::numeric_limits<T>::max())};
        }
    });
}

} // namespace crosstune::inline kernel
