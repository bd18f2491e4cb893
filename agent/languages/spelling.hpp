// How a kernel's types and settings are written in C and C++.
#pragma once

#include "agent/languages/recipes.hpp"

namespace crosstune::languages {

const char* c_name(ElementType type);

using Macros = std::map<std::string, std::string>;

/// The parameters that the source is to see, and the sizes if it asks for them.
Macros macros_of(const Variant& variant);

std::string definitions(const Macros& macros);
std::string removals(const Macros& macros);

/// What compilers call the place of the generated call, in their messages.
inline constexpr const char* call_heading = "#line 1 \"the call made from kernel.json\"\n";

} // namespace crosstune::languages
