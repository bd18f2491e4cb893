#pragma once

#include "server/store/database/database.hpp"
#include "server/upkeep/traffic.hpp"

namespace crosstune {

/// In Prometheus's text format.
std::string metrics_text(Database& database, const Traffic& traffic, std::int64_t now_ms);

} // namespace crosstune
