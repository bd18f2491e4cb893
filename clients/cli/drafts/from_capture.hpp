#pragma once

#include "schema/bundle.hpp"

#include <filesystem>

namespace crosstune::cli {

/// The files of a kernel's folder, from what the capturing library left in `captured`. Headers on
/// disk are looked for from `working_folder`. Throws InputError.
Files kernel_from_capture(const std::filesystem::path& captured,
                          const std::filesystem::path& working_folder);

} // namespace crosstune::cli
