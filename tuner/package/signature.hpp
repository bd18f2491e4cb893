// A C, C++, CUDA, HIP or OpenCL function's parameters as its text gives them, and what fits them.
#pragma once

#include "tuner/kernel/kernel.hpp"

namespace crosstune::package {

/// Signedness is left out, since it changes no bits.
struct NumberType {
    bool is_floating = false;
    std::int64_t bytes = 0;
    /// Tells bf16 from f16.
    bool is_bfloat = false;

    bool operator==(const NumberType&) const = default;
};

NumberType number_type(ElementType type);

struct ParameterType {
    bool is_pointer = false;
    /// What it is or points to. Nothing for any other type, and for one that is not known.
    std::optional<NumberType> number;
};

struct DeclaredParameter {
    /// Such as `const float * in`.
    std::string text;
    std::string name;
    /// Nothing if a typedef or a macro hides even whether it is a pointer.
    std::optional<ParameterType> type;
    /// The typedef or macro that names its type, or what it points to, if one word does.
    std::string type_name;
    /// That type in any case, without qualifiers: `unsigned long`, `struct point`.
    std::string type_text;
    bool is_pointer_to_pointer = false;
    bool has_default = false;
};

struct Signature {
    /// Up to the first whose place is not certain.
    std::vector<DeclaredParameter> parameters;
    /// False if a directive or a macro in the list may add or remove parameters.
    bool is_whole = true;
    /// It is declared `__global__`.
    bool is_gpu_kernel = false;
};

/// Of each function of this name, whichever `#if` it is under: its definitions, or with
/// `declarations` its prototypes.
std::vector<Signature> signatures_in(std::string_view source, const std::string& function,
                                     bool declarations = false);

/// The data members of each struct, as far as each is declared plainly and alone or in a list.
std::vector<std::vector<DeclaredParameter>> structs_in(std::string_view source);

/// What a call passes.
struct Passed {
    std::string name;
    ElementType type = ElementType::i32;
    /// Set for a scalar.
    std::optional<Value> value;
    /// An array that only the kernel reads, as any type that it likes.
    bool is_scratch = false;
    /// Of a struct, whether it is passed by value or is an array's element.
    std::optional<std::int64_t> struct_bytes;
    bool is_texture = false;
};

/// A scalar that no conversion of C's can give to its parameter.
inline bool is_passed_as_bytes(const Passed& argument) {
    return argument.value && (argument.struct_bytes || is_small_float(argument.type));
}

/// A device gets a scalar's bytes as they are, where a call on the host converts the value.
bool fits(const Passed& argument, const ParameterType& parameter, bool on_device);

/// `"n", a scalar of type i32`
std::string describe(const Passed& argument);

} // namespace crosstune::package
