// Finds out what a host compiler is, and whether it can offload.
#pragma once

#include "agent/platform/config.hpp"
#include "agent/platform/local_platform.hpp"

namespace crosstune {

/// g++, clang++, and their numbered names, each program once.
std::vector<std::string> compilers_on_path(const Environment& environment);

/// Throws InputError unless it builds OpenMP code.
HostToolchain probe_toolchain(const PlatformConfig& config, const LocalPlatform& local);

/// What makes the compiler offload to the platform's GPU or, with none, to the host as a device
/// with its own memory. Empty if it has no way to.
std::vector<std::string> offload_flags(const LocalPlatform& local);

/// Builds and runs a target region. Throws InputError unless it ran on a device.
void probe_offload(const LocalPlatform& local);

} // namespace crosstune
