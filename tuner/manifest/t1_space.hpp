// The space and the expressions of a T1 file, the input format that other tuners share.
#pragma once

#include "tuner/kernel/kernel.hpp"

namespace crosstune::manifest {

class ManifestNode;

/// Reads `ConfigurationSpace` into the parameters, the constraints and the stated default. If the
/// kernel has no problem yet, the numbers in `ProblemSize` become its sizes `x`, `y` and `z`.
/// A default outside the space is moved to a valid point near it; the warnings say so.
std::vector<std::string> read_t1_space(const ManifestNode& root, Kernel& kernel);

/// An expression over the kernel's problem sizes and then its parameters, in which
/// `ProblemSize[k]` is a size, and `max(p)` and `min(p)` range over the values of a parameter.
expression::Expression t1_expression(const ManifestNode& node, const ManifestNode& root,
                                     const Kernel& kernel);

} // namespace crosstune::manifest
