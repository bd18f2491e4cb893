// Finds out what a host compiler is.
#pragma once

#include "agent/platform/config.hpp"
#include "agent/platform/local_platform.hpp"
#include "system/scratch_folder.hpp"

namespace crosstune::platform {

/// g++, clang++, and their numbered names, each program once.
std::vector<std::string> compilers_on_path(const Environment& environment);

/// Throws InputError unless it builds OpenMP code.
HostToolchain probe_toolchain(const PlatformConfig& config, const LocalPlatform& local);

inline constexpr Seconds probe_limit{120};

/// Runs the compiler in the folder, and returns its output. Throws InputError if it fails.
std::string run_probe(const LocalPlatform& local, const HostToolchain& toolchain,
                      const ScratchFolder& folder, const std::vector<std::string>& arguments);

} // namespace crosstune::platform
