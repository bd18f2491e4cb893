#include "server/store/database/migration.hpp"

#include "schema/bundle.hpp"
#include "system/errors.hpp"

#include <fmt/core.h>

namespace crosstune::store {

/// Compiled in from store/schema: the migrations in order, and then schema.sql.
const Files& schema_files();

namespace {

/// "xtun"
constexpr std::int64_t application_id = 0x7874756E;
/// What the first release wrote.
constexpr std::int64_t oldest_format = 11;

} // namespace

std::int64_t current_format() { return oldest_format + std::ssize(schema_files()) - 1; }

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
    if (!empty && format < oldest_format) {
        db.leave_untouched();
        throw InputError(fmt::format(
            "{} has format {}, from before the first release of crosstune; this one reads {} to {}",
            db.path(), format, oldest_format, current_format()));
    }
    return format;
}

void migrate(Connection& db) {
    if (stored_format(db) == current_format()) {
        return;
    }
    db.script("BEGIN IMMEDIATE");
    const std::int64_t stored = stored_format(db);
    for (const auto& [name, sql] : schema_files()) {
        if (name == "schema.sql" ? stored == 0 : stored != 0 && std::stoll(name) > stored) {
            db.script(sql);
        }
    }
    db.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT",
                          application_id, current_format()));
}

} // namespace crosstune::store
