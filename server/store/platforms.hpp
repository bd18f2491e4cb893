// Platforms, by id, name or alias.
#pragma once

#include "schema/reports/reports.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::store {

/// Throws InputError unless an agent could have it.
void check_platform(const Platform& platform);

Platform load_platform(Connection& db, std::int64_t id);

/// A platform keeps its first name. A new one whose name is taken gets a suffix.
std::int64_t store_platform(Connection& db, Platform platform);

/// The platform that has this name or alias, which is created if there is none.
std::int64_t store_imported_platform(Connection& db, const std::string& name,
                                     std::optional<Backend> backend,
                                     const std::string& stated_class);

/// By name or alias; 0 if there is none.
std::int64_t platform_id(Connection& db, const std::string& name);
/// The name that a name or an alias stands for; empty if there is none.
std::string platform_name(Connection& db, const std::string& name);

/// By name, with the agents that are alive at `now_ms`.
std::vector<PlatformEntry> list_platforms(Connection& db, std::int64_t now_ms);

} // namespace crosstune::store
