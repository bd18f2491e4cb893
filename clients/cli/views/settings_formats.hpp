// Settings as text that a shell, a compiler or CMake reads.
#pragma once

#include "schema/reports/look_up.hpp"

namespace crosstune::cli {

enum class SettingsFormat : std::uint8_t { env, defines, cmake };
inline std::vector<std::string> names_of_values(SettingsFormat /*tag*/) {
    return {"env", "defines", "cmake"};
}

/// Names and values may come from anybody's file. Throws InputError for a name that is none, or
/// that would change how its reader runs.
std::string settings_text(const LookUpReport& best, SettingsFormat format,
                          const std::string& prefix);

} // namespace crosstune::cli
