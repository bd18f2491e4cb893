// The part of reading a space that kernel.json and T1 share. For source files only.
#pragma once

#include "tuner/kernel/manifest_node.hpp"

namespace crosstune {

/// `values` is a list, or an expression that gives one.
Parameter read_parameter(const std::string& name, const ManifestNode& values, const Kernel& kernel);

} // namespace crosstune
