// Settings that some problem breaks. They are not to be offered for a problem that they never ran
// on.
#pragma once

#include "server/store/database/sqlite.hpp"

#include <map>
#include <set>

namespace crosstune {

/// Each is as `encode` gives it; see `SettingsFile::wrong`.
struct WrongSettings {
    std::set<std::string> everywhere;
    std::map<std::string, std::set<std::string>> by_platform;

    [[nodiscard]] bool has(const std::string& platform, const std::string& settings) const;
};

/// Over all the problems and platforms of a kernel's version.
WrongSettings wrong_settings(Connection& db, std::int64_t kernel);

} // namespace crosstune
