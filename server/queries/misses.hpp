// What applications asked for and got no exact answer to.
#pragma once

#include "schema/reports/look_up.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::queries {

/// Throws InputError.
void store_misses(store::Connection& db, const MissBatch& batch, std::int64_t now_ms);

/// Those that have not been tuned since, the most reported first.
OpenMisses open_misses(store::Connection& db);

} // namespace crosstune::queries
