// The views that a portable kernel's entry is called with.
#pragma once

#include "agent/languages/recipes.hpp"

namespace crosstune::languages {

/// For each argument, the type of its view, which is made from an `array_handle`. A scalar's is
/// empty.
std::vector<std::string> view_types(const Variant& variant);

/// The macros of crosstune/addressing.hpp that hold for these arrays on a GPU, as flags.
std::vector<std::string> addressing_flags(const Variant& variant);

} // namespace crosstune::languages
