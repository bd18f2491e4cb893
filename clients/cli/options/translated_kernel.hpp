// Kernels with `#pragma acc transform` are translated where they are submitted, so that servers and
// agents see plain code, whose layouts are parameters like any other.
#pragma once

#include "tuner/package/package.hpp"

namespace crosstune::cli {

/// A package that was read from disk, with each source that has the directive translated and a
/// parameter for each `auto`. Throws InputError.
package::Package with_layouts_translated(package::Package package);

/// The options that a source is compiled with under these settings. Paths start at `folder`.
std::vector<std::string> compiler_options(const Kernel& kernel, const std::string& source,
                                          const Settings& macros,
                                          const std::filesystem::path& folder);

/// The macros that a kernel's sources see, given its settings and problem.
Settings source_macros(const Kernel& kernel, const Settings& settings, const Problem& problem);

} // namespace crosstune::cli
