// The variables that steer an application's profiler. A bad one gets a warning and is left out.
#pragma once

#include <string>
#include <vector>

namespace crosstune::profiler {

/// Each text goes to standard error once. Any thread may call it.
void warn(const std::string& text);

/// Empty if the variable is. It is absolute, since the program may change its folder.
std::string output_path(const char* variable);

/// 0 for no limit.
std::size_t events_per_pass();

/// Whether the user vouches that each launch changes only what it declares.
bool replay_is_allowed();

std::vector<std::string> wanted_metrics();

} // namespace crosstune::profiler
