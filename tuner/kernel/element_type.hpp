// The numbers that arguments are made of.
#pragma once

#include "schema/enum_names.hpp"

#include <array>

namespace crosstune::inline kernel {

// clang-format off
enum class ElementType : std::uint8_t {
    f32, f64, i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, fp8, fp8_e5m2, boolean
};
// clang-format on

struct ElementTraits {
    ElementType type;
    std::string_view name;
    std::int64_t bytes;
    /// 0 for an integer.
    int fraction_bits;
    /// Empty where the language has no such type.
    std::string_view c_name;
    std::string_view fortran_name;
    /// The usual tolerances, for values near 1. Those of the small types are one or two steps.
    double rtol;
    double atol;
};

// clang-format off
inline constexpr auto element_table = std::to_array<ElementTraits>({
    {ElementType::f32,      "f32",      4, 23, "float",          "real(c_float)",      1e-5,   1e-6},
    {ElementType::f64,      "f64",      8, 52, "double",         "real(c_double)",     1e-10,  1e-12},
    {ElementType::i8,       "i8",       1, 0,  "signed char",    "integer(c_int8_t)",  0,      0},
    {ElementType::i16,      "i16",      2, 0,  "short",          "integer(c_int16_t)", 0,      0},
    {ElementType::i32,      "i32",      4, 0,  "int",            "integer(c_int32_t)", 0,      0},
    {ElementType::i64,      "i64",      8, 0,  "long",           "integer(c_int64_t)", 0,      0},
    {ElementType::u8,       "u8",       1, 0,  "unsigned char",  "",                   0,      0},
    {ElementType::u16,      "u16",      2, 0,  "unsigned short", "",                   0,      0},
    {ElementType::u32,      "u32",      4, 0,  "unsigned",       "",                   0,      0},
    {ElementType::u64,      "u64",      8, 0,  "unsigned long",  "",                   0,      0},
    {ElementType::f16,      "f16",      2, 10, "",               "",                   2e-3,   2e-4},
    {ElementType::bf16,     "bf16",     2, 7,  "",               "",                   1.6e-2, 1.6e-3},
    {ElementType::fp8,      "fp8",      1, 3,  "",               "",                   0.125,  1e-2},
    {ElementType::fp8_e5m2, "fp8_e5m2", 1, 2,  "",               "",                   0.25,   1e-2},
    {ElementType::boolean,  "bool",     1, 0,  "",               "logical(c_bool)",    0,      0},
});
// clang-format on
static_assert(has_row_for_each(element_table, &ElementTraits::type, ElementType::boolean));

constexpr const ElementTraits& traits_of(ElementType type) {
    return element_table.at(static_cast<std::size_t>(type));
}
inline std::vector<std::string> names_of_values(ElementType /*tag*/) {
    return names_of(element_table);
}

inline std::int64_t element_bytes(ElementType type) { return traits_of(type).bytes; }
inline bool is_floating(ElementType type) { return traits_of(type).fraction_bits > 0; }
inline bool is_small_float(ElementType type) {
    return is_floating(type) && element_bytes(type) < 4;
}

} // namespace crosstune::inline kernel
