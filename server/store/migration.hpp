#pragma once

#include "server/store/sqlite.hpp"

namespace crosstune {

/// The format that this release writes: the number of its last migration.
std::int64_t current_format();

/// 0 for an empty file. Throws InputError, having changed nothing, if the file is not a crosstune
/// database or comes from a newer release.
std::int64_t stored_format(Connection& db);

/// Applies the migrations that the file lacks for the format, all or none.
void migrate(Connection& db, std::int64_t format = current_format());

} // namespace crosstune
