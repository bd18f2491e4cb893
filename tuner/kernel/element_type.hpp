#pragma once

#include "schema/enum_names.hpp"

namespace crosstune::inline kernel {

enum class ElementType : std::uint8_t { f32, f64, i8, i16, i32, i64, u8, u16, u32, u64 };
inline std::vector<std::string> names_of_values(ElementType /*tag*/) {
    return {"f32", "f64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"};
}

/// Calls `visit` with a zero of the C++ type.
template <class Visit>
auto with_element_type(ElementType type, Visit visit) {
    switch (type) {
    case ElementType::f32: return visit(0.0F);
    case ElementType::f64: return visit(0.0);
    case ElementType::i8: return visit(static_cast<std::int8_t>(0));
    case ElementType::i16: return visit(static_cast<std::int16_t>(0));
    case ElementType::i32: return visit(static_cast<std::int32_t>(0));
    case ElementType::i64: return visit(static_cast<std::int64_t>(0));
    case ElementType::u8: return visit(static_cast<std::uint8_t>(0));
    case ElementType::u16: return visit(static_cast<std::uint16_t>(0));
    case ElementType::u32: return visit(static_cast<std::uint32_t>(0));
    default: return visit(static_cast<std::uint64_t>(0));
    }
}

inline std::int64_t element_bytes(ElementType type) {
    return with_element_type(type, [](auto zero) -> std::int64_t { return sizeof(zero); });
}

inline bool is_floating(ElementType type) { return type <= ElementType::f64; }

} // namespace crosstune::inline kernel
