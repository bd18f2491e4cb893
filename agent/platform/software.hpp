// The software that a platform's times depend on, and that may change while it stays one platform.
#pragma once

#include "agent/platform/local_platform.hpp"

namespace crosstune::platform {

/// The key of the Fortran compiler, which matters to few kernels.
inline constexpr const char* fortran_key = "fortran_file";

/// The compiler, the driver, and those of the libraries that the node has, with their versions.
/// Files are read anew, and are told apart by content, so identical nodes agree.
RunContext software_of(const LocalPlatform& local, const std::vector<std::string>& libraries = {});

/// The shared libraries that these programs or libraries load, but for those under `own_folder`.
/// Throws Interrupted.
RunContext libraries_loaded_by(const std::vector<std::string>& files, Command surroundings,
                               const std::filesystem::path& own_folder,
                               const std::stop_token& stop);

} // namespace crosstune::platform
