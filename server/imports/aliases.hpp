// Other names of a platform.
#pragma once

#include "server/store/database/sqlite.hpp"

namespace crosstune::imports {

/// Makes `alias` another name of a platform, which takes over what was imported under it.
void add_alias(store::Connection& db, const std::string& alias, const std::string& platform,
               std::int64_t now_ms);

/// What was imported under the alias becomes a platform of that name again. Throws NotFound.
void remove_alias(store::Connection& db, const std::string& alias, std::int64_t now_ms);

} // namespace crosstune::imports
