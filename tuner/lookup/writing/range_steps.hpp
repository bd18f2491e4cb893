// The few settings that serve a range of sizes, and where one gives way to the next.
#pragma once

#include "schema/settings_file.hpp"

namespace crosstune::lookup {

/// For each platform with a best at two or more of the range's sizes: the fewest steps that stay
/// within its loss at each of those sizes, and of such steps those that lose the least.
std::vector<RangeReport> steps_over(const SettingsFile& file, const SizeRange& range);

} // namespace crosstune::lookup
