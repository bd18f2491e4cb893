#include "server/queries/settings_files/settings_indexes.hpp"

#include "schema/json/wire.hpp"
#include "server/store/revisions.hpp"

#include <fmt/core.h>

namespace crosstune::queries {

std::shared_ptr<const lookup::SettingsIndex> SettingsIndexes::of(store::Connection& db,
                                                                 const store::StoredKernel& stored,
                                                                 const FileScope& scope) {
    constexpr std::size_t most_kept_files = 256;
    const std::string key =
        fmt::format("{}{} {} {} {}", stored.id, stored.other_manifest,
                    scope.problem ? "=" + to_text(*scope.problem) : "", encode(scope.platforms),
                    scope.variants ? encode(*scope.variants) : "");
    std::shared_ptr<Kept> kept;
    {
        const std::scoped_lock lock(mutex_);
        if (kept_.size() >= most_kept_files && !kept_.contains(key)) {
            kept_.clear();
        }
        kept = kept_.try_emplace(key, std::make_shared<Kept>()).first->second;
    }
    const std::int64_t revision = store::revision_of(db, stored.kernel.name);
    const std::scoped_lock lock(kept->mutex);
    // One that was made from a later snapshot than the caller's serves too.
    if (!kept->index || kept->revision < revision) {
        kept->index = std::make_shared<lookup::SettingsIndex>(kept->maker.make(db, stored, scope));
        kept->revision = revision;
    }
    return kept->index;
}

} // namespace crosstune::queries
