#include "server/queries/settings_files/outline.hpp"

#include "schema/json/wire.hpp"
#include "server/store/platforms.hpp"
#include "system/text.hpp"
#include "tuner/lookup/writing/descriptions.hpp"

#include <fmt/core.h>

namespace crosstune::queries {
namespace {

/// Raise it when the same results would get another summary, or another answer to a look-up.
constexpr int summary_rules = 1;

SettingsFile empty_file(store::Connection& db, const store::StoredKernel& stored,
                        const FileScope& scope) {
    SettingsFile file{.kernel = stored.kernel.name,
                      .version = stored.version,
                      .problem = stored.kernel.problem,
                      .variants = scope.variants,
                      .platforms = platform_descriptions(db)};
    if (!stored.is_imported()) {
        file.forms = lookup::describe_spaces(stored.kernel);
    }
    std::erase_if(file.platforms, [&](const PlatformDescription& platform) {
        return !scope.platforms.empty() && !contains(scope.platforms, platform.name);
    });
    return file;
}

} // namespace

std::vector<SizeRange> swept_ranges(store::Connection& db, std::int64_t kernel) {
    std::vector<SizeRange> ranges;
    for (const std::string& text : db.texts(R"(
        SELECT json_extract(s.search, '$.range') AS range FROM bundles b JOIN sweeps s ON s.bundle = b.id
        WHERE b.kernel = ? AND range IS NOT NULL GROUP BY range ORDER BY max(s.id) DESC)",
                                            kernel)) {
        ranges.push_back(decode<SizeRange>(text));
    }
    return ranges;
}

std::vector<PlatformDescription> platform_descriptions(store::Connection& db) {
    std::vector<PlatformDescription> descriptions;
    for (store::Rows rows = db.query("SELECT id, description FROM platforms ORDER BY name");
         rows.next();) {
        descriptions.push_back(lookup::description_of(decode<Platform>(rows.text(1))));
        descriptions.back().aliases =
            db.texts("SELECT alias FROM platform_aliases WHERE platform = ? ORDER BY alias",
                     rows.integer(0));
    }
    return descriptions;
}

Outline::Outline(store::Connection& db, store::StoredKernel kernel, const FileScope& scope)
    : stored(std::move(kernel)), index(empty_file(db, stored, scope)),
      ranges(swept_ranges(db, stored.id)),
      submitted_ms(
          db.integer("SELECT max(submitted_ms) FROM bundles WHERE kernel = ?", stored.id)) {
    const std::string shared =
        fmt::format("{} {} {} {}", product_version(), summary_rules, stored.bundle,
                    encode(SettingsFile{.forms = index.file().forms}));
    for (store::Rows rows = db.query("SELECT id, description FROM platforms"); rows.next();) {
        auto platform = decode<Platform>(rows.text(1));
        // Nodes of one platform may differ in this, and no answer has it.
        platform.memory_bytes = 0;
        if (scope.platforms.empty() || contains(scope.platforms, platform.name)) {
            platforms[rows.integer(0)] = {platform,
                                          std::hash<std::string>()(shared + encode(platform))};
        }
    }
}

} // namespace crosstune::queries
