#pragma once

#include "tuner/lookup/settings_index.hpp"

namespace crosstune::lookup {

/// The few compile-time parts that an application should have: the fewest that bring each known
/// platform and problem to the threshold, that of the portable settings, and that of the default.
std::vector<Settings> covering_variants(const SettingsIndex& settings_index, double threshold);

} // namespace crosstune::lookup
