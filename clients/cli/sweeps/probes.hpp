// The built-in kernels that `roofline` and `sweep --suite` run.
#pragma once

#include "tuner/package/package.hpp"

namespace crosstune::cli {

/// The kernels that measure a device's roofs.
std::vector<package::Package> roofline_probes();

} // namespace crosstune::cli
