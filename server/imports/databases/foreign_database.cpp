#include "server/imports/databases/foreign_database.hpp"

#include "server/store/database/migration.hpp"
#include "system/errors.hpp"
#include "system/file.hpp"
#include "system/hash.hpp"

#include <fmt/core.h>

namespace crosstune::imports {
namespace {

/// By format: a hash of the definitions that an earlier release gave its databases.
const std::map<std::int64_t, std::string> released_definitions{
    {11, "94fd3d1b5bb90f7bd0e9708a1263b338eda8619baa7b4b83923ec54f3c827b97"}};

/// Without comments and spaces, in which a new database differs from a migrated one.
std::string bare_sql(const std::string& sql) {
    std::string bare;
    bool in_string = false;
    for (std::size_t i = 0; i < sql.size(); ++i) {
        in_string = in_string != (sql[i] == '\'');
        if (!in_string && sql.compare(i, 2, "--") == 0) {
            i = std::min(sql.find('\n', i), sql.size());
        } else if (in_string || (sql[i] != ' ' && sql[i] != '\n')) {
            bare += sql[i];
        }
    }
    return bare;
}

std::map<std::string, std::string> definitions_in(store::Connection& db) {
    std::map<std::string, std::string> definitions;
    store::Rows rows =
        db.query("SELECT type || ' ' || name, sql FROM sqlite_schema WHERE sql IS NOT NULL "
                 "AND NOT (type = 'table' AND name IN ('sqlite_stat1', 'sqlite_stat4'))");
    while (rows.next()) {
        definitions[rows.text(0)] += bare_sql(rows.text(1));
    }
    return definitions;
}

/// A view or a trigger of the file's own making would run when it is read or migrated.
void check_definitions(store::Connection& db, std::int64_t format) {
    store::Connection model(":memory:", store::Connection::Mode::write);
    store::migrate(model);
    auto expected = definitions_in(model);
    const bool is_current = format == store::current_format();
    std::string all;
    for (const auto& [name, sql] : definitions_in(db)) {
        const auto own = expected.extract(name);
        if (!own || (is_current && own.mapped() != sql)) {
            throw InputError(fmt::format("{}: its {} is not crosstune's", db.path(), name));
        }
        all += sql + "\n";
    }
    if (!is_current && sha256(all) != released_definitions.at(format)) {
        throw InputError(
            fmt::format("{}: its schema is not crosstune's of format {}", db.path(), format));
    }
    if (is_current && !expected.empty()) {
        throw InputError(fmt::format("{}: it lacks the {}", db.path(), expected.begin()->first));
    }
}

void check_content(store::Connection& db) {
    if (store::Rows row = db.query("PRAGMA integrity_check(1)");
        row.next() && row.text(0) != "ok") {
        throw InputError(fmt::format("{} is damaged: {}", db.path(), row.text(0)));
    }
    if (store::Rows row = db.query("PRAGMA foreign_key_check"); row.next()) {
        throw InputError(fmt::format("{} is damaged: a row of {} refers to one that {} lacks",
                                     db.path(), row.text(0), row.text(2)));
    }
}

} // namespace

bool is_database(std::string_view start) {
    using namespace std::string_view_literals;
    return start.starts_with("SQLite format 3\0"sv);
}

ForeignDatabase::ForeignDatabase(const std::string& name, std::string_view bytes) {
    const std::string copy = folder_.path() / "copy.db";
    write_file(copy, bytes, Durability::cached, 0600);
    try {
        store::Connection& db = connection_.emplace(copy, store::Connection::Mode::write);
        db.script("PRAGMA cell_size_check = ON; PRAGMA synchronous = OFF");
        const std::int64_t format = store::stored_format(db);
        if (format == 0) {
            throw InputError(copy + " is an SQLite file, but not a crosstune database");
        }
        check_definitions(db, format);
        check_content(db);
        store::migrate(db);
        db.script("PRAGMA query_only = ON");
    } catch (const StorageFull&) {
        throw;
    } catch (const Error& error) {
        const std::string message = error.what();
        throw InputError(message.starts_with(copy) ? name + message.substr(copy.size())
                                                   : name + ": " + message);
    }
}

} // namespace crosstune::imports
