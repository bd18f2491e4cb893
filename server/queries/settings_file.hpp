// A kernel's stored results as a settings file.
#pragma once

#include "server/store/kernels.hpp"
#include "tuner/lookup/settings_index.hpp"

#include <mutex>

namespace crosstune::queries {

/// Which results a file has. By default, all.
struct FileScope {
    std::optional<Problem> problem;
    /// Whole names.
    std::vector<std::string> platforms;
    std::optional<std::vector<Settings>> variants;
};

/// With their aliases.
std::vector<PlatformDescription> platform_descriptions(store::Connection& db);

/// Making a file reads all of a kernel's measurements, so it is kept until its revision rises.
/// Safe to use from any number of threads.
class SettingsIndexes {
public:
    std::shared_ptr<const lookup::SettingsIndex>
    of(store::Connection& db, const store::StoredKernel& stored, const FileScope& scope = {});

private:
    struct Kept {
        /// Held while it is made, so that those who ask together wait for one.
        std::mutex mutex;
        std::int64_t revision = 0;
        std::shared_ptr<const lookup::SettingsIndex> index;
    };

    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<Kept>> kept_;
};

} // namespace crosstune::queries
