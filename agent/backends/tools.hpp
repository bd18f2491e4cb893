// The worker's own code on a device, which hashes arrays so that they need not be copied back.
#pragma once

#include "agent/backends/recipe.hpp"

namespace crosstune::backends {

/// Defines `crosstune_mix`, given the macro DEVICE.
std::string mixing_function();

/// The kernel `crosstune_hash`, after code that defines the macros DEVICE, KERNEL, GLOBAL, BLOCK,
/// BLOCKS, THREAD and THREADS, and any further `entries`.
Recipe device_tools(const char* dialect, std::vector<std::string> entries = {});

} // namespace crosstune::backends
