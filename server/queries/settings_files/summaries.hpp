// The summaries that a service holds.
#pragma once

#include "server/queries/settings_files/kernel_summary.hpp"
#include "server/store/revisions.hpp"

namespace crosstune::queries {

/// Safe to use from any number of threads.
class Summaries {
public:
    /// It may be new, or behind the database.
    std::shared_ptr<KernelSummary> of(const store::StoredKernel& stored,
                                      const FileScope& scope = {});

    /// A summary that has noted all changes for as long as `freshness` holds.
    struct Followed {
        std::shared_ptr<KernelSummary> summary;
        store::Freshness freshness;
        /// Of the kernel's versions.
        bool is_latest = true;
    };
    /// By NAME or NAME@HASH. `follow` throws NotFound.
    Followed follow(store::Connection& db, const std::string& reference);
    [[nodiscard]] std::optional<Followed> find_followed(const std::string& reference) const;

    store::Revisions revisions;

private:
    struct Kept {
        std::shared_ptr<KernelSummary> summary;
        std::uint64_t last_use = 0;
    };

    mutable std::mutex mutex_;
    std::map<std::string, Kept> kept_;
    std::uint64_t uses_ = 0;
    std::map<std::string, Followed> followed_;
};

} // namespace crosstune::queries
