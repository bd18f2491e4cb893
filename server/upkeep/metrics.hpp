#pragma once

#include "server/store/database/database.hpp"
#include "server/upkeep/traffic.hpp"

namespace crosstune::upkeep {

/// In Prometheus's text format.
std::string metrics_text(store::Database& database, const Traffic& traffic, std::int64_t now_ms);

} // namespace crosstune::upkeep
