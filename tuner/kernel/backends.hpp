// Where a kernel can run.
#pragma once

#include "tuner/kernel/kernel.hpp"

namespace crosstune::inline kernel {

/// Why the platform cannot run the kernel, or nothing if it can.
std::optional<std::string> obstacle_on(const Kernel& kernel, const Platform& platform);

/// Whether a sweep that names no platform uses this one. Host code would run anywhere, so it goes
/// to a device only if `backends` names that back end.
bool is_meant_for(const Kernel& kernel, const Platform& platform);

/// The kernel itself, and what it is on each other back end.
std::vector<const Kernel*> kernels_by_backend(const Kernel& kernel);

/// `only` with each value as the first back end that has it lists it. Throws InputError.
Settings resolve_only_anywhere(const Kernel& kernel, const Settings& only);

/// Whether the kernel lists this value for the parameter, on any back end.
bool lists_anywhere(const Kernel& kernel, const std::string& name, const Value& value);

/// Those of the settings that the kernel has a parameter for.
Settings known_to(const Kernel& kernel, Settings settings);

} // namespace crosstune::inline kernel
