#pragma once

#include "schema/reports/upkeep.hpp"
#include "server/store/bearer.hpp"
#include "server/store/database/database.hpp"

namespace crosstune {

/// Removes old measurements of searches that no best, matrix or profile depends on. Each series is
/// a commit of its own, so that agents are not kept waiting, and one call works for a few seconds.
PruneReport prune(Database& database, const PruneRequest& request, const Bearer& who,
                  std::int64_t now_ms);

} // namespace crosstune
