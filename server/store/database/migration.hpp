// The format of a database is its `user_version`. store/schema has the SQL.
#pragma once

#include "server/store/database/sqlite.hpp"

namespace crosstune::store {

/// The format that this release writes: the number of its last migration.
std::int64_t current_format();

/// 0 for an empty file. Throws InputError, having changed nothing, if the file is not a crosstune
/// database or has a format that this release does not read.
std::int64_t stored_format(Connection& db);

/// Gives an empty file the schema, and an older one the migrations that it lacks, all or none.
void migrate(Connection& db);

} // namespace crosstune::store
