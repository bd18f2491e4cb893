#include "server/store/migration.hpp"

#include "schema/bundle.hpp"
#include "system/errors.hpp"

#include <fmt/core.h>

namespace crosstune {

/// Compiled in from store/migrations, and so in order.
const Files& migration_files();

namespace {

/// "xtun"
constexpr std::int64_t application_id = 0x7874756E;

} // namespace

std::int64_t current_format() { return std::ssize(migration_files()); }

std::int64_t stored_format(Connection& db) {
    // One statement, so that another command's first migration is seen whole or not at all.
    Rows header =
        db.query("SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
                 "FROM pragma_application_id, pragma_user_version");
    header.next();
    const std::int64_t format = header.integer(1);
    const bool empty = header.integer(0) == 0 && format == 0 && header.integer(2) == 0;
    if (!empty && header.integer(0) != application_id) {
        db.leave_untouched();
        throw InputError(db.path() + " is an SQLite file, but not a crosstune database");
    }
    if (format > current_format()) {
        db.leave_untouched();
        throw InputError(
            fmt::format("{} has format {}, from a newer crosstune; this one reads up to {}",
                        db.path(), format, current_format()));
    }
    return format;
}

void migrate(Connection& db, std::int64_t format) {
    if (stored_format(db) >= format) {
        return;
    }
    db.script("BEGIN IMMEDIATE");
    const std::int64_t stored = stored_format(db);
    std::int64_t number = 0;
    for (const auto& [name, sql] : migration_files()) {
        ++number;
        if (number > stored && number <= format) {
            db.script(sql);
        }
    }
    db.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                          application_id, format));
}

} // namespace crosstune
