#include "server/imports/foreign_database.hpp"

#include "system/file.hpp"
#include "system/hash.hpp"
#include "system/refusals.hpp"
#include "server/store/migration.hpp"

#include <fmt/core.h>

namespace crosstune {
namespace {

namespace fs = std::filesystem;

/// By name, without what versions of SQLite spell differently.
std::map<std::string, std::string> definitions_in(Connection& db) {
    std::map<std::string, std::string> definitions;
    Rows rows = db.query("SELECT type || ' ' || name, sql FROM sqlite_schema WHERE sql IS NOT NULL "
                         "AND NOT (type = 'table' AND name IN ('sqlite_stat1', 'sqlite_stat4'))");
    while (rows.next()) {
        std::string& sql = definitions[rows.text(0)] += rows.text(1);
        std::erase_if(sql, [](unsigned char c) { return c == ' ' || c == '"'; });
    }
    return definitions;
}

/// A view or a trigger of the file's own making would run when it is read or migrated.
void check_definitions(Connection& db, std::int64_t format) {
    Connection model(":memory:", Connection::Mode::write);
    migrate(model, format);
    auto expected = definitions_in(model);
    for (const auto& [name, sql] : definitions_in(db)) {
        const auto own = expected.extract(name);
        if (!own || own.mapped() != sql) {
            throw InputError(fmt::format("{}: its {} is not crosstune's", db.path(), name));
        }
    }
    if (!expected.empty()) {
        throw InputError(fmt::format("{}: it lacks the {}", db.path(), expected.begin()->first));
    }
}

void check_content(Connection& db) {
    if (Rows row = db.query("PRAGMA integrity_check(1)"); row.next() && row.text(0) != "ok") {
        throw InputError(fmt::format("{} is damaged: {}", db.path(), row.text(0)));
    }
    if (Rows row = db.query("PRAGMA foreign_key_check"); row.next()) {
        throw InputError(fmt::format("{} is damaged: a row of {} refers to one that {} lacks",
                                     db.path(), row.text(0), row.text(2)));
    }
}

} // namespace

bool is_database(std::string_view start) {
    using namespace std::string_view_literals;
    return start.starts_with("SQLite format 3\0"sv);
}

void ForeignDatabase::Remove::operator()(fs::path* folder) const {
    const std::unique_ptr<fs::path> owned(folder);
    std::error_code ignored;
    fs::remove_all(*folder, ignored);
}

ForeignDatabase::ForeignDatabase(const std::string& name, std::string_view bytes)
    : folder_(new fs::path(fs::temp_directory_path() / ("crosstune-" + random_hex(16)))) {
    const std::string copy = *folder_ / "copy.db";
    write_file(copy, bytes, Durability::cached, 0600);
    try {
        Connection& db = connection_.emplace(copy, Connection::Mode::write);
        db.script("PRAGMA cell_size_check = ON; PRAGMA synchronous = OFF");
        const std::int64_t format = stored_format(db);
        if (format < 1) {
            throw InputError(copy + " is an SQLite file, but not a crosstune database");
        }
        check_definitions(db, format);
        check_content(db);
        migrate(db);
        db.script("PRAGMA query_only = ON");
    } catch (const StorageFull&) {
        throw;
    } catch (const Error& error) {
        const std::string message = error.what();
        throw InputError(message.starts_with(copy) ? name + message.substr(copy.size())
                                                   : name + ": " + message);
    }
}

} // namespace crosstune
