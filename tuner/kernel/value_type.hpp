// The names of arguments' types: numbers, and short vectors of them.
#pragma once

#include "tuner/kernel/element_type.hpp"

#include <optional>

namespace crosstune::inline kernel {

struct ValueType {
    ElementType element = ElementType::f64;
    std::int64_t lanes = 1;
    bool is_complex = false;
};

/// `f32`, `complex64`, `f32x4`, or a vector as CUDA and OpenCL name it, such as `float4`.
std::optional<ValueType> find_value_type(std::string_view name);

/// As kernel.json names it.
std::string name_of(const ValueType& type);

struct Footprint {
    std::int64_t bytes;
    std::int64_t alignment;
};

/// OpenCL pads a vector of 3 to one of 4, and aligns each to its size. CUDA and HIP do neither.
Footprint footprint_of(const ValueType& type, bool in_opencl);

} // namespace crosstune::inline kernel
