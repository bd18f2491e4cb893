// What a settings file has besides results.
#pragma once

#include "server/store/kernels.hpp"
#include "tuner/lookup/settings_index.hpp"

namespace crosstune::queries {

/// Which results a file has. By default, all.
struct FileScope {
    std::optional<Problem> problem;
    /// Whole names.
    std::vector<std::string> platforms;
    std::optional<std::vector<Settings>> variants;

    [[nodiscard]] bool is_narrowed() const { return problem || !platforms.empty(); }
};

/// With their aliases.
std::vector<PlatformDescription> platform_descriptions(store::Connection& db);

/// Of a kernel's version, the latest first.
std::vector<SizeRange> swept_ranges(store::Connection& db, std::int64_t kernel);

/// A kernel's version and the platforms in a scope, as one snapshot has them.
struct Outline {
    struct KnownPlatform {
        Platform platform;
        /// A hash of all that a summary of one of its series depends on, but the series itself.
        std::uint64_t basis = 0;
    };

    Outline(store::Connection& db, store::StoredKernel kernel, const FileScope& scope);

    store::StoredKernel stored;
    /// Of a file with no results.
    lookup::SettingsIndex index;
    /// By id.
    std::map<std::int64_t, KnownPlatform> platforms;
    std::vector<SizeRange> ranges;
    std::int64_t submitted_ms = 0;
};

} // namespace crosstune::queries
