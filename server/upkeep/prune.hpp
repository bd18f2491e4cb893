#pragma once

#include "schema/reports/upkeep.hpp"
#include "server/store/bearer.hpp"
#include "server/store/database/database.hpp"

namespace crosstune::upkeep {

/// Removes old measurements of searches that no best, matrix or profile depends on. Each series is
/// a commit of its own, so that agents are not kept waiting, and one call works for a few seconds.
PruneReport prune(store::Database& database, const PruneRequest& request, const store::Bearer& who,
                  std::int64_t now_ms);

} // namespace crosstune::upkeep
