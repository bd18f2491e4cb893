#include "clients/node/locations.hpp"

#include "system/file.hpp"

#include <cstdlib>

namespace crosstune::node {

namespace fs = std::filesystem;

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::string given_or(const std::string& given, const char* variable) {
    return given.empty() ? environment(variable) : given;
}

fs::path user_folder(const char* variable, const char* fallback) {
    const std::string base = environment(variable);
    return (base.empty() ? fs::path(environment("HOME")) / fallback : fs::path(base)) / "crosstune";
}

void make_user_folders_private() {
    make_private(user_folder("XDG_DATA_HOME", ".local/share"));
    make_private(user_folder("XDG_STATE_HOME", ".local/state"));
    make_private(user_folder("XDG_CACHE_HOME", ".cache"));
}

fs::path database_file(const std::string& given) {
    const std::string chosen = given_or(given, "CROSSTUNE_DB");
    return chosen.empty() ? user_folder("XDG_DATA_HOME", ".local/share") / "crosstune.db"
                          : fs::path(chosen);
}

} // namespace crosstune::node
