// A kernel's stored results as a settings file.
#pragma once

#include "server/queries/settings_files/file_maker.hpp"

#include <mutex>

namespace crosstune::queries {

/// A file is kept until its kernel's revision rises.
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
        FileMaker maker;
        std::shared_ptr<const lookup::SettingsIndex> index;
    };

    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<Kept>> kept_;
};

} // namespace crosstune::queries
