// The parts of the OpenMP target back end.
#pragma once

#include "agent/backends/runtime.hpp"

namespace crosstune::backends {

/// One for each GPU. Where there is none, the host plays the device. Throws InputError.
std::vector<platform::LocalPlatform> target_platforms(const PlatformSearch& search);

std::unique_ptr<Runner> make_target_runner(const Kernel& kernel, const Order& opening);

} // namespace crosstune::backends
