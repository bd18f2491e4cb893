#include "tuner/kernel/value_type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace crosstune::inline kernel {
namespace {

const std::map<std::string_view, ElementType> vector_stems{
    {"char", ElementType::i8},       {"uchar", ElementType::u8},  {"short", ElementType::i16},
    {"ushort", ElementType::u16},    {"int", ElementType::i32},   {"uint", ElementType::u32},
    {"long", ElementType::i64},      {"ulong", ElementType::u64}, {"longlong", ElementType::i64},
    {"ulonglong", ElementType::u64}, {"half", ElementType::f16},  {"float", ElementType::f32},
    {"double", ElementType::f64}};

} // namespace

std::optional<ValueType> find_value_type(std::string_view name) {
    if (name == "complex64" || name == "complex128") {
        return ValueType{name == "complex64" ? ElementType::f32 : ElementType::f64, 2, true};
    }
    for (const std::int64_t lanes : {1, 2, 3, 4, 8, 16}) {
        for (const ElementTraits& element : element_table) {
            if (name_of({element.type, lanes}) == name) {
                return ValueType{element.type, lanes};
            }
        }
        // To NumPy, int8 and float16 are single numbers, so those spellings are left out.
        for (const auto& [stem, element] : vector_stems) {
            if (lanes > 1 && lanes <= 4 && name == fmt::format("{}{}", stem, lanes)) {
                return ValueType{element, lanes};
            }
        }
    }
    return std::nullopt;
}

std::string name_of(const ValueType& type) {
    if (type.is_complex) {
        return fmt::format("complex{}", 16 * element_bytes(type.element));
    }
    return std::string(traits_of(type.element).name) +
           (type.lanes > 1 ? fmt::format("x{}", type.lanes) : "");
}

Footprint footprint_of(const ValueType& type, bool in_opencl) {
    const std::int64_t element = element_bytes(type.element);
    const std::int64_t bytes = element * (in_opencl && type.lanes == 3 ? 4 : type.lanes);
    if (in_opencl) {
        return {bytes, bytes};
    }
    return {bytes, type.lanes == 3 ? element : std::min<std::int64_t>(bytes, 16)};
}

} // namespace crosstune::inline kernel
