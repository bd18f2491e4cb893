// Keeps a settings file up to date, reading only the problems whose results have changed.
#pragma once

#include "server/queries/settings_files/problem_summary.hpp"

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

/// Of a kernel's version, the latest first.
std::vector<SizeRange> swept_ranges(store::Connection& db, std::int64_t kernel);

/// For one version and scope. The file is the same as a new maker would give.
class FileMaker {
public:
    SettingsFile make(store::Connection& db, const store::StoredKernel& stored,
                      const FileScope& scope);

private:
    struct Part {
        /// It differs after any change to the problem's series.
        std::string state;
        ProblemSummary summary;
        /// The other problems' bests that the summary keeps. Nothing until it has kept any
        /// settings.
        std::optional<std::set<Settings>> wanted;
    };

    void forget_if_outdated(const store::StoredKernel& stored, const SettingsFile& outline,
                            WrongSettings wrong);

    std::map<std::string, Part> parts_;
    /// What all the parts were made with.
    std::int64_t bundle_ = 0;
    std::string forms_;
    std::map<std::string, std::string> platforms_;
    WrongSettings wrong_;
};

} // namespace crosstune::queries
