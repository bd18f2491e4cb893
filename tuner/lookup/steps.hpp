// The steps that a look-up falls back through.
#pragma once

#include "tuner/lookup/nearness.hpp"
#include "tuner/lookup/settings_index.hpp"

namespace crosstune::lookup {

struct Question {
    PlatformDescription platform;
    /// With every size.
    Problem problem;
    ResourceLimits limits;
    /// If set, the answer's compile-time part is one of these.
    std::optional<std::vector<Settings>> variants;
};

struct Pick {
    Match match = Match::by_default;
    Settings settings;
    /// The results that it rests on, all of one problem.
    std::vector<const Outcome*> from;
    const Problem* problem = nullptr;
    /// On the one platform that it comes from.
    double efficiency = 0;
    /// Set for a similar platform.
    std::optional<Similarity> similarity;

    /// Its key in `SettingsFile::losses`.
    [[nodiscard]] std::string step() const {
        return similarity ? to_text(*similarity) : to_text(match);
    }
};

/// What a trial hides of the results of the platform in question.
enum class Hidden : std::uint8_t { nothing, this_problem, every_problem };

/// Each step gives whole settings that meet the constraints, the limits and the variants, and are
/// not known to fail on the platform. Both arguments must outlive it.
class Steps {
public:
    Steps(const SettingsIndex& settings_index, const Question& question,
          Hidden hidden = Hidden::nothing);

    /// The platform's own results: `exact`, `runner_up` or `nearest_problem`.
    [[nodiscard]] std::optional<Pick> own() const;
    [[nodiscard]] std::optional<Pick> similar() const;
    [[nodiscard]] std::optional<Pick> portable() const;
    [[nodiscard]] std::optional<Pick> by_default() const;

    /// Why `own` gives a runner-up.
    [[nodiscard]] std::string why_not_best(const Pick& pick) const;
    /// Why `by_default` gives nothing.
    [[nodiscard]] std::string why_no_default() const;

private:
    /// Of those that can be compared with the question's, the nearest first. Null past the last.
    [[nodiscard]] const ProblemOutcomes* problem_at(std::size_t rank) const;
    [[nodiscard]] bool has_results(const std::string& platform) const;
    [[nodiscard]] const Outcome* outcome_of(const std::string& platform,
                                            const ProblemOutcomes& problem) const;
    [[nodiscard]] std::optional<Pick> best_on(const std::string& platform, double least) const;
    [[nodiscard]] std::optional<Pick> best_on(const std::string& platform) const;
    /// For a size that was not measured, within a range that was swept.
    [[nodiscard]] std::optional<Settings> step_of_range() const;
    [[nodiscard]] std::optional<Settings> default_here() const;
    [[nodiscard]] bool is_compiled(const Settings& settings) const;
    [[nodiscard]] bool fails_here(const Settings& settings) const;
    [[nodiscard]] bool is_wrong_somewhere(const Settings& settings) const;
    /// Settings from another platform must also have values that this back end lists, and those
    /// that were not `verified` for this very question must be wrong for no problem.
    [[nodiscard]] bool can_use(const Settings& settings, bool foreign, bool verified = false) const;

    const SettingsIndex& index_;
    const Question& question_;
    Hidden hidden_;
    const BackendSpace* space_;
    ResourceLimits limits_;
    NearestProblems nearest_;
};

/// Nothing if they were not measured there.
std::optional<double> efficiency_in(const SettingsFile& file, const Outcome& outcome,
                                    const Settings& settings);

} // namespace crosstune::lookup
