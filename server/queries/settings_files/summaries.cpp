#include "server/queries/settings_files/summaries.hpp"

#include "schema/json/wire.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::queries {

std::shared_ptr<KernelSummary> Summaries::of(const store::StoredKernel& stored,
                                             const FileScope& scope) {
    constexpr std::size_t most_kept = 256;
    const std::string key =
        fmt::format("{} {} {}{} {} {} {}", stored.kernel.name, stored.version, stored.id,
                    stored.other_manifest, scope.problem ? "=" + to_text(*scope.problem) : "",
                    encode(scope.platforms), scope.variants ? encode(*scope.variants) : "");
    const std::scoped_lock lock(mutex_);
    if (kept_.size() >= most_kept && !kept_.contains(key)) {
        // A small one is quick to make again, and one that others hold would be made twice.
        const auto oldest = std::ranges::min_element(kept_, {}, [](const auto& entry) {
            const Kept& kept = entry.second;
            return std::tuple(!kept.summary->is_small() && kept.summary.use_count() > 1,
                              kept.last_use);
        });
        std::erase_if(followed_, [&](const auto& entry) {
            return entry.second.summary == oldest->second.summary;
        });
        kept_.erase(oldest);
    }
    Kept& kept = kept_[key];
    if (!kept.summary) {
        kept.summary = std::make_shared<KernelSummary>(
            scope, !scope.is_narrowed() && !scope.variants && stored.other_manifest.empty());
    }
    kept.last_use = ++uses_;
    return kept.summary;
}

Summaries::Followed Summaries::follow(store::Connection& db, const std::string& reference) {
    const store::StoredKernel stored = store::find_kernel(db, reference);
    Followed found{of(stored), revisions.freshness(db, stored.kernel.name),
                   !contains(reference, '@') ||
                       store::find_kernel(db, stored.kernel.name).id == stored.id};
    found.summary->note_changes(db, stored);
    const std::scoped_lock lock(mutex_);
    if (Followed& held = followed_[reference]; held.freshness.seen <= found.freshness.seen) {
        held = found;
    }
    return found;
}

std::optional<Summaries::Followed> Summaries::find_followed(const std::string& reference) const {
    const std::scoped_lock lock(mutex_);
    const auto found = followed_.find(reference);
    return found != followed_.end() && found->second.freshness.holds()
               ? std::optional(found->second)
               : std::nullopt;
}

} // namespace crosstune::queries
