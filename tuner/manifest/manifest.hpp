// Reads a kernel.json or a T1 file.
#pragma once

#include "tuner/kernel/kernel.hpp"

namespace crosstune::manifest {

/// For what is submitted. Parsing takes some thirty times its size in memory.
inline constexpr std::size_t max_manifest_bytes = 1 << 20;

/// Throws InputError, naming `origin` and the key.
Kernel parse_kernel(std::string_view text, const std::string& origin);

} // namespace crosstune::manifest
