// Puts a preloaded library into a command line.
#pragma once

#include "system/processes/process.hpp"

namespace crosstune::jobs {

inline constexpr const char* launch_library = "libcrosstune_preload.so";

/// Beside this program, or in the `lib` beside its folder. Throws Error.
std::filesystem::path find_preloaded(const std::string& name);

/// Where the application is in the line: after `mpirun`, `srun` or the like, and its options.
std::size_t program_position(const std::vector<std::string>& line, const Environment& environment,
                             const std::filesystem::path& folder = {});

/// With the library and the variables in its environment. A launcher may pass none on to other
/// nodes, so after one they are in the line too.
Command preloading(Command command, const std::filesystem::path& library, Environment variables);

} // namespace crosstune::jobs
