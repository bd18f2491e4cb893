#pragma once

#include "schema/settings_file.hpp"
#include "tuner/kernel/kernel.hpp"

namespace crosstune::lookup {

/// A C++ header with the file's variants, of which it must have some, as a `constexpr` table, and
/// the file itself to choose among them by.
std::string header_text(const SettingsFile& file, const Kernel& whole);

} // namespace crosstune::lookup
