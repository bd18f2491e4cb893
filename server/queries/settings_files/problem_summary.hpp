// What a settings file has of one problem. It is all that needs the problem's measurements.
#pragma once

#include "server/queries/results/selection.hpp"
#include "tuner/lookup/settings_index.hpp"

#include <set>

namespace crosstune::queries {

/// Settings that some problem breaks, as `encode` gives them. They are not to be offered for a
/// problem that they never ran on; see `SettingsFile::wrong`.
struct WrongSettings {
    std::set<std::string> everywhere;
    std::map<std::string, std::set<std::string>> by_platform;

    [[nodiscard]] bool has(const std::string& platform, const std::string& settings) const;
    bool operator==(const WrongSettings&) const = default;
};

/// Over all the problems and platforms of a kernel's version.
WrongSettings wrong_settings(store::Connection& db, std::int64_t kernel);

struct ProblemSummary {
    struct Best {
        Settings settings;
        std::optional<std::string> measured_at;
    };
    /// A platform with no best, where a fall-back must still avoid what failed.
    struct Failed {
        Platform platform;
        std::set<Settings> settings;
    };

    Problem problem;
    std::int64_t last_measured_ms = 0;
    /// By platform.
    std::map<std::string, Best> bests;
    std::vector<Failed> failed;

    /// The rest is made by `keep_settings`. Outcomes have positions in `settings`.
    std::vector<Settings> settings;
    /// As `encode` gives them.
    std::vector<std::string> texts;
    std::vector<Outcome> outcomes;
};

ProblemSummary summarise_bests(store::Connection& db, const Selection& selection);

/// `wanted` are kept too, if they were measured.
void keep_settings(store::Connection& db, const Selection& selection,
                   const lookup::SettingsIndex& outline, const WrongSettings& wrong,
                   const std::set<Settings>& wanted, ProblemSummary& summary);

} // namespace crosstune::queries
