// A database's file, and those that lie beside it: its journal, lock, token, key and so on.
#pragma once

#include <filesystem>
#include <optional>

namespace crosstune::store {

/// The SQLite file that this one is, or belongs to. Links are followed.
std::optional<std::filesystem::path> database_that_has(const std::filesystem::path& file);

/// See `make_private`.
void make_database_private(const std::filesystem::path& database);

} // namespace crosstune::store
