// How a kernel's types and settings are written in C and C++.
#pragma once

#include "agent/languages/recipes.hpp"

namespace crosstune::languages {

/// In a portable kernel's C++. Elsewhere a small float is passed as bytes.
std::string portable_name(ElementType type);

/// An expression for argument `i` of `crosstune_arguments`, in C++ after `argument_conversions`.
std::string argument_at(const Argument& argument, std::size_t i);
/// What converts an array, and the bytes of a struct, to whatever the user's function takes.
std::string_view argument_conversions();
/// The same in C, where the bytes of a struct need the parameter's type.
std::string c_argument_at(const Argument& argument, std::size_t i, const std::string& type);

using Macros = std::map<std::string, std::string>;

/// The parameters that the source is to see, and the sizes if it asks for them.
Macros macros_of(const Variant& variant);

std::string definitions(const Macros& macros);
std::string removals(const Macros& macros);

/// What compilers call the place of the generated call, in their messages.
inline constexpr const char* call_heading = "#line 1 \"the call made from kernel.json\"\n";

} // namespace crosstune::languages
