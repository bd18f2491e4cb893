// The part of reading a space that kernel.json and T1 share.
#pragma once

#include "tuner/kernel/kernel.hpp"

namespace crosstune::manifest {

class ManifestNode;

/// `values` is a list, or an expression that gives one.
Parameter read_parameter(const std::string& name, const ManifestNode& values, const Kernel& kernel);

} // namespace crosstune::manifest
