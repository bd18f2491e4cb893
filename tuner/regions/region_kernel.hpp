// A region of an application as a kernel: its parameters, and what they come to in a launch.
#pragma once

#include "schema/launches/launch_files.hpp"
#include "tuner/package/package.hpp"

namespace crosstune::regions {

std::string model_name(Model model);

/// Those that the program leaves open.
std::vector<std::string> parameters_of(const RegionRecord& region);

/// As it is stored: with every value that any platform could have. Throws InputError.
package::Package region_package(const std::string& name, const std::string& code,
                                const Problem& problem, const std::vector<std::string>& parameters);

/// With only the values that are worth trying where it was recorded.
Kernel kernel_to_search(const RegionRecord& region);

/// Why these settings, which may be another platform's, cannot be launched there.
std::optional<std::string> obstacle_to(const RegionRecord& region, const Settings& settings);

LaunchValues launch_values(const Settings& settings);

/// With the runtime's own choice, where it is known, for each value that is left to it.
Settings spelled_out(const RegionRecord& region, Settings settings);

/// Its trip count or range; nothing if the runtime is never told.
std::optional<Problem> own_problem(const RegionRecord& region);

} // namespace crosstune::regions
