// What the languages that a host compiler builds have in common.
#pragma once

#include "agent/languages/recipes.hpp"

namespace crosstune::languages {

/// For an entry that takes pointers and scalars. Each source is compiled as its name says.
backends::Recipe function_recipe(const Variant& variant, const Program& program);

/// A unit for each source, with the settings as macros.
std::vector<backends::Unit> wrap_sources(const Variant& variant,
                                         const std::vector<std::string>& sources);

/// The position of the first source that declares the function, going by its text.
std::size_t declaring_source(const package::Package& package,
                             const std::vector<std::string>& sources, const std::string& function);

/// A function that the worker calls, whose body has `crosstune_arguments` and `crosstune_launch`.
std::string exported(std::string_view symbol, bool is_c, std::string_view body);

/// Adds what the back end's runner needs to the unit that calls the entry, or beside a Fortran one.
void add_variant_support(Backend backend, std::size_t calling, std::vector<backends::Unit>& units);

} // namespace crosstune::languages
