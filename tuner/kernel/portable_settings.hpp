// The vocabulary of settings that all portable kernels share.
#pragma once

#include "tuner/kernel/kernel.hpp"

#include <crosstune/launch.hpp>

namespace crosstune {

/// The space that a portable kernel gets without listing one.
std::vector<Parameter> standard_parameters(int loop_depth, bool has_layout);

/// If the name is in the vocabulary, checks the values and prefers the library's default.
/// Throws InputError.
void adopt_if_portable(Parameter& parameter);

/// Whether the library, not the kernel, gives this name its meaning.
bool is_portable_setting(const Kernel& kernel, std::string_view name);

launch_settings launch_of(const Settings& settings);
bool streams(const Settings& settings);

/// The layout, as text, that the settings give an array.
std::string layout_of(const Argument& array, const Settings& settings);

} // namespace crosstune
