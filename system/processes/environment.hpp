#pragma once

#include "system/processes/process.hpp"

namespace crosstune::inline system {

/// What bash has after running the script. Throws InputError if that fails.
Environment environment_after(const std::string& script);

/// Empty if it is not set.
std::string variable(const Environment& environment, const std::string& name);

bool is_program(const std::filesystem::path& path);

/// The absolute path of a program, as a shell would find it, or nothing.
std::optional<std::string> find_program(const std::string& program, const Environment& environment);

} // namespace crosstune::inline system
