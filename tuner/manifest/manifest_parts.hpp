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

std::vector<std::string> application_keys();

/// Reads those, and gives the kernel its one parameter.
void read_application(const ManifestNode& root, Kernel& kernel);

/// T1 is the input format that other tuners share.
Kernel read_t1_kernel(const ManifestNode& root);

/// Reads `ConfigurationSpace` into the parameters, the constraints and the stated default. The
/// numbers in `ProblemSize` become the sizes `x`, `y` and `z`.
/// A default outside the space is moved to a valid point near it; the warnings say so.
std::vector<std::string> read_t1_space(const ManifestNode& root, Kernel& kernel);

/// An expression over the kernel's problem sizes and then its parameters, in which
/// `ProblemSize[k]` is a size, and `max(p)` and `min(p)` range over the values of a parameter.
expression::Expression t1_expression(const ManifestNode& node, const ManifestNode& root,
                                     const Kernel& kernel);

} // namespace crosstune::manifest
