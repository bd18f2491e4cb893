// NumPy's .npy format, versions 1 to 3.
#pragma once

#include "tuner/kernel/element_type.hpp"
#include "tuner/kernel/instance.hpp"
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

/// Whether the path is `sha256-HASH.npy` or `.bin`. Such an array may stay behind when its kernel
/// is sent, for each node to find in its own folder of arrays.
bool is_named_by_content(std::string_view path);

/// Throws InputError if a file of such a name has other content.
void check_named_content(std::string_view path, std::string_view bytes);

/// Throws InputError unless the file holds an array of the argument's type and shape.
void check_array_file(const Kernel& kernel, const Instance& instance, std::size_t position,
                      const std::string& path, std::string_view bytes);

} // namespace crosstune::package
