// What look-ups need of a series and of a problem. It is all that needs their measurements.
// Settings in strings are as `encode` gives them.
#pragma once

#include "server/queries/results/selection.hpp"
#include "tuner/lookup/settings_index.hpp"

#include <set>

namespace crosstune::queries {

/// Settings that some problem breaks, each after its platform, or after "" if that is so
/// everywhere. They are not to be offered for a problem that they never ran on; see
/// `SettingsFile::wrong`.
using WrongSettings = std::set<std::pair<std::string, std::string>>;

/// Over all the platforms of a kernel's version, and one problem or all.
WrongSettings wrong_settings(store::Connection& db, std::int64_t kernel,
                             const std::optional<std::string>& problem);

struct SeriesSummary {
    /// A hash of all that it was made from; 0 if it has not been made.
    std::int64_t basis = 0;
    std::int64_t revision = 0;
    /// Empty if it has none.
    std::string best;
    /// The JSON that answers a look-up with the best.
    std::string report;
    std::optional<double> time_ns;
    std::optional<std::string> measured_at;
    std::int64_t last_measured_ms = 0;
    /// Only where there is no best, since a fall-back must still avoid them.
    std::vector<std::string> failed;
};

struct ProblemSummary {
    struct Series {
        std::int64_t id = 0;
        std::string platform;
        SeriesSummary summary;
        /// As in an `Outcome`, with positions in `settings`.
        std::vector<std::size_t> ranked;
        std::vector<double> efficiency;
    };

    std::string problem;
    /// Set only if the settings were chosen from the measurements of all of its series.
    std::int64_t basis = 0;
    WrongSettings wrong;
    std::vector<std::string> settings;
    std::vector<Series> series;
    /// The kernel's revision when `wrong` was read; 0 for a summary that was stored.
    std::int64_t wrong_revision = 0;
};

/// For one series, without reading its search: the figures of `kept` and of its own leaders.
/// It leaves the bases unset.
ProblemSummary summarise_series(store::Connection& db, const store::StoredKernel& stored,
                                const store::Series& series, const lookup::SettingsIndex& outline,
                                const std::vector<std::string>& kept);

/// Chooses the summary's settings from all that the selection has measured, and gives their figures
/// to its series. `wanted` are kept too, if they were measured. `wrong` is of every problem, and
/// may be empty if no best is among them.
void keep_settings(store::Connection& db, const Selection& selection,
                   const lookup::SettingsIndex& outline, const WrongSettings& wrong,
                   std::vector<Settings> wanted, ProblemSummary& summary);

} // namespace crosstune::queries
