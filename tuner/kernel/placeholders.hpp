// `{name}` in compiler flags and command lines. `{{name}}` stands for `{name}` itself.
#pragma once

#include "tuner/kernel/kernel.hpp"

namespace crosstune::inline kernel {

/// As a compiler or a program is given it: true is 1.
std::string macro_text(const Value& value);

/// The problem's sizes and the settings together. A missing setting takes its preferred value.
Settings named_values(const Kernel& kernel, const Problem& problem, const Settings& settings);

/// Throws InputError for a name that `values` lacks.
std::string fill_placeholders(std::string_view text, const Settings& values);

/// The kernel's flags for one variant. A flag that is one placeholder becomes as many flags as its
/// value has words.
std::vector<std::string> flags_for(const Kernel& kernel, const Problem& problem,
                                   const Settings& settings);

} // namespace crosstune::inline kernel
