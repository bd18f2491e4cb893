#pragma once

#include "schema/reports.hpp"
#include "server/store/sqlite.hpp"

namespace crosstune {

/// A platform keeps its first name. A new one whose name is taken gets a suffix.
std::int64_t store_platform(Connection& db, Platform platform);

/// 0 if there is none.
std::int64_t platform_id(Connection& db, const std::string& name);

/// By name, with the agents that are alive at `now_ms`.
std::vector<PlatformEntry> list_platforms(Connection& db, std::int64_t now_ms);

} // namespace crosstune
