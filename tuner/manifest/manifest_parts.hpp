// The readers of a manifest's parts that only some kinds of kernel have.
#pragma once

#include "tuner/kernel/kernel.hpp"

namespace crosstune::manifest {

class ManifestNode;

/// The keys that say how a device kernel is launched.
std::vector<std::string> launch_keys();

/// Reads those, and a reference that runs on the device, after the arguments and the space.
void read_device_program(const ManifestNode& root, Kernel& kernel);

std::vector<std::string> command_keys();

/// Reads those and `verify`, after the space and the work.
void read_command(const ManifestNode& root, Kernel& kernel);

Kernel read_t1_kernel(const ManifestNode& root);

} // namespace crosstune::manifest
