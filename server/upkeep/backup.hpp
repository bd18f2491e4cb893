// A backup is a whole database in one file, with no journal beside it.
#pragma once

#include "schema/reports/upkeep.hpp"

#include <filesystem>

namespace crosstune::upkeep {

/// One snapshot, taken while others go on writing. `copy` appears only once it is on disk and has
/// passed the integrity check, and never replaces a file.
BackupReport back_up(const std::filesystem::path& database, const std::filesystem::path& copy);

/// A new name in `DATABASE.backups/`.
std::filesystem::path next_backup_file(const std::filesystem::path& database);

/// Puts a checked copy of `backup` in the place of `database`, which nothing may have open. What
/// was there is kept under another name.
BackupReport restore(const std::filesystem::path& backup, const std::filesystem::path& database);

} // namespace crosstune::upkeep
