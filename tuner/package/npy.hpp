// NumPy's .npy format, versions 1 to 3.
#pragma once

#include "tuner/kernel/element_type.hpp"
#include "tuner/kernel/portable/layout.hpp"

namespace crosstune::package {

struct NpyArray {
    /// NumPy has no bf16 or fp8, and saves them as plain bytes, which count as unsigned here.
    ElementType type = ElementType::f64;
    /// With a last extent of 2 if it is complex.
    Shape shape;
    bool is_complex = false;
    bool fortran_order = false;
    bool big_endian = false;
    /// Points into the parsed bytes.
    std::string_view data;
};

/// Throws InputError.
NpyArray parse_npy(std::string_view bytes);

/// Writes the elements in row-major order and this machine's byte order.
void copy_elements(const NpyArray& array, void* target);

} // namespace crosstune::package
