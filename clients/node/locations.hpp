// Where things are when no option says.
#pragma once

#include <filesystem>
#include <string>

namespace crosstune::node {

/// Empty if it is not set.
std::string environment(const char* name);

/// An option's value, unless that is empty: then the variable's.
std::string given_or(const std::string& given, const char* variable);

/// crosstune's folder under an XDG variable, or under `fallback` in the home folder.
std::filesystem::path user_folder(const char* variable, const char* fallback);

/// Those under the data, state and cache folders, as far as they exist.
void make_user_folders_private();

/// `given`, else CROSSTUNE_DB, else the user's own database.
std::filesystem::path database_file(const std::string& given);

} // namespace crosstune::node
