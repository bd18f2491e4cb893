// What this program does as its own child process.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace crosstune::daemon {

/// The exit status, if the arguments ask for one of these.
std::optional<int> run_as_child(const std::vector<std::string>& arguments);

} // namespace crosstune::daemon
