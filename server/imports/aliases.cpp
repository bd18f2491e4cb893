#include "server/imports/aliases.hpp"

#include "schema/reports/imports.hpp"
#include "server/imports/import_log.hpp"
#include "server/imports/inactive_rows.hpp"
#include "server/imports/spellings.hpp"
#include "server/store/platforms.hpp"

#include <fmt/core.h>

namespace crosstune::imports {

void add_alias(store::Connection& db, const std::string& alias, const std::string& platform,
               std::int64_t now_ms) {
    const std::int64_t kept = store::platform_id(db, platform);
    // A stored name may have characters that a new one would lose.
    const std::string name = db.integer("SELECT 1 FROM platforms WHERE name = ?", alias) != 0
                                 ? alias
                                 : storable_name(alias, ',');
    const std::int64_t joined = db.integer("SELECT id FROM platforms WHERE name = ?", name);
    if (kept == 0) {
        throw InputError(
            fmt::format(R"(unknown platform "{}"; `crosstune platforms` lists them)", platform));
    }
    if (joined == kept || name.empty()) {
        throw InputError("an alias must differ from the platform's own name");
    }
    if (db.integer("SELECT 1 FROM platforms WHERE id = ? AND identity NOT LIKE 'imported:%'",
                   joined) != 0) {
        throw InputError(fmt::format(
            R"("{}" is an agent's platform; only an imported one can become an alias)", alias));
    }
    if (const std::int64_t meant = store::platform_id(db, name); joined == 0 && meant != 0) {
        if (meant != kept) {
            remove_alias(db, name, now_ms);
            add_alias(db, name, platform, now_ms);
        }
        return;
    }
    db.run(R"(
        INSERT INTO platform_aliases
        VALUES (?, ?, (SELECT description FROM platforms WHERE id = ?)))",
           name, kept, joined);
    InactiveRows rows(db);
    for (const std::int64_t id : db.integers(R"(
        SELECT m.id FROM series s JOIN measurements m ON m.series = s.id WHERE s.platform = ?
        ORDER BY m.id)",
                                             joined)) {
        rows.take_out(id, std::nullopt);
    }
    db.run("UPDATE platform_aliases SET platform = ? WHERE platform = ?", kept, joined);
    rows.remove_empty_series(now_ms);
    db.run("DELETE FROM platforms WHERE id = ?", joined);
    rows.finish(now_ms);
}

void remove_alias(store::Connection& db, const std::string& alias, std::int64_t now_ms) {
    const std::string name =
        db.integer("SELECT 1 FROM platform_aliases WHERE alias = ?", alias) != 0
            ? alias
            : storable_name(alias, ',');
    const std::int64_t platform =
        db.integer("SELECT platform FROM platform_aliases WHERE alias = ?", name);
    if (platform == 0) {
        throw NotFound(fmt::format(R"("{}" is not an alias)", alias));
    }
    InactiveRows rows(db);
    for (const std::int64_t id : db.integers(R"(
        SELECT m.id FROM series s JOIN kernels k ON k.id = s.kernel
        JOIN measurements m ON m.series = s.id
        WHERE s.platform = ? AND k.version = ? AND m.context IN (
            SELECT id FROM contexts WHERE coalesce(json_extract(description, '$.imported_as'),
                                                   json_extract(description, '$.device')) = ?)
        ORDER BY m.id)",
                                             platform, imported_version, name)) {
        rows.take_out(id, std::nullopt);
    }
    db.run("DELETE FROM platform_aliases WHERE alias = ?", name);
    db.run("INSERT INTO changed_kernels VALUES (NULL)");
    rows.finish(now_ms);
}

} // namespace crosstune::imports
