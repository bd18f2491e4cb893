// What a KERNEL argument stands for: a folder, a file or a name.
#pragma once

#include "tuner/kernel/package.hpp"

namespace crosstune::cli {

/// The kernel in this folder or file, as it is submitted. Nothing if the argument is a name.
/// Throws InputError.
std::optional<Package> local_package(const std::string& kernel);

/// A name is kept, and a folder or file becomes NAME@HASH of what it holds now.
std::string kernel_reference(const std::string& kernel);

} // namespace crosstune::cli
