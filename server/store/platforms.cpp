#include "server/store/platforms.hpp"

#include "schema/json/wire.hpp"

namespace crosstune::store {

void check_platform(const Platform& platform) {
    if (platform.name.empty() || platform.cores < 1) {
        throw InputError("a platform needs a name and at least one core");
    }
}

Platform load_platform(Connection& db, std::int64_t id) {
    return decode<Platform>(db.text("SELECT description FROM platforms WHERE id = ?", id).value());
}

std::int64_t store_platform(Connection& db, Platform platform) {
    const std::string identity = identity_of(platform);
    if (const auto known = db.text("SELECT name FROM platforms WHERE identity = ?", identity)) {
        platform.name = *known;
    } else if (platform_id(db, platform.name) != 0) {
        platform.name = distinct_name(platform);
    }
    return db.integer(
        "INSERT INTO platforms (identity, name, description) VALUES (?, ?, ?) "
        "ON CONFLICT (identity) DO UPDATE SET description = excluded.description RETURNING id",
        identity, platform.name, encode(platform));
}

std::int64_t platform_id(Connection& db, const std::string& name) {
    // Imported names are stored without their commas.
    return db.integer("WITH asked AS (SELECT replace(replace(?, ', ', ' '), ',', ' ') AS text) "
                      "SELECT id FROM platforms, asked WHERE name = text "
                      "UNION ALL SELECT platform FROM platform_aliases, asked WHERE alias = text",
                      name);
}

std::string platform_name(Connection& db, const std::string& name) {
    return db.text("SELECT name FROM platforms WHERE id = ?", platform_id(db, name)).value_or("");
}

std::int64_t store_imported_platform(Connection& db, const std::string& name,
                                     std::optional<Backend> backend,
                                     const std::string& stated_class) {
    const std::int64_t id = platform_id(db, name);
    if (id == 0) {
        const Platform platform{.name = name,
                                .backend = backend.value_or(Backend::unknown),
                                .device = name,
                                .stated_class = stated_class};
        return db.integer(R"(
            INSERT INTO platforms (identity, name, description) VALUES ('imported:' || ?1, ?1, ?2)
            RETURNING id)",
                          name, encode(platform));
    }
    if (const Backend own = load_platform(db, id).backend;
        backend && own != Backend::unknown && own != *backend) {
        return store_imported_platform(db, name + " (" + to_text(*backend) + ")", backend,
                                       stated_class);
    }
    db.run("UPDATE platforms SET description = json_set(description, '$.stated_class', ?2) "
           "WHERE id = ?1 AND ?2 <> '' AND identity LIKE 'imported:%'",
           id, stated_class);
    return id;
}

std::vector<PlatformEntry> list_platforms(Connection& db, std::int64_t now_ms) {
    std::vector<PlatformEntry> entries;
    Rows rows = db.query(
        R"(
        SELECT p.description, (
            SELECT count(*) FROM agent_platforms ap JOIN agents a ON a.id = ap.agent
            WHERE ap.platform = p.id AND a.expires_ms > ?)
        FROM platforms p ORDER BY p.name)",
        now_ms);
    while (rows.next()) {
        entries.push_back({decode<Platform>(rows.text(0)), rows.integer(1)});
    }
    return entries;
}

} // namespace crosstune::store
