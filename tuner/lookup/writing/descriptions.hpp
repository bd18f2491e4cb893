// Kernels and platforms, cut down to what a settings file says of them.
#pragma once

#include "schema/settings_file.hpp"
#include "tuner/kernel/kernel.hpp"

namespace crosstune::lookup {

/// Nothing of its sources, paths or flags. The first space is that of the host, if it runs there.
std::vector<SpaceDescription> describe_spaces(const Kernel& whole);

PlatformDescription description_of(const Platform& platform);

} // namespace crosstune::lookup
