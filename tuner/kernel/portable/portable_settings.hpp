// The vocabulary of settings that all portable kernels share.
#pragma once

#include "tuner/kernel/kernel.hpp"

#include <crosstune/launch.hpp>

namespace crosstune::inline kernel {

/// The space that a portable kernel gets without listing one.
std::vector<Parameter> standard_parameters(Backend backend, int loop_depth, bool has_layout);
std::vector<std::string> standard_constraints(Backend backend);

std::vector<std::string> portable_setting_names();
/// Those that mean something there.
std::vector<std::string> portable_setting_names(Backend backend);

/// Whether a change of it needs no recompile.
bool is_applied_at_launch(const std::string& name, Backend backend);

/// Those whose every value gives the same launch, while the others stay as they are.
std::vector<std::string> settings_without_effect(const Platform& platform,
                                                 const Settings& settings);

/// The template arguments of the back end's queue, and the macros that go before its header.
std::string queue_arguments(Backend backend, const Settings& settings);
std::map<std::string, std::string> queue_macros(Backend backend, const Settings& settings);

/// If the name is in the vocabulary, checks the values and prefers the library's default.
/// Throws InputError.
void adopt_if_portable(Parameter& parameter);

/// Whether the library, not the kernel, gives this name its meaning.
bool is_portable_setting(const Kernel& kernel, std::string_view name);

/// A setting that is absent has its usual value.
const Value& portable_setting(const Settings& settings, const std::string& name);
std::int64_t portable_number(const Settings& settings, const std::string& name);
bool portable_flag(const Settings& settings, const std::string& name);

launch_settings launch_of(const Settings& settings);

/// The layout, as text, that the settings give an array.
std::string layout_of(const Argument& array, const Settings& settings);

} // namespace crosstune::inline kernel
