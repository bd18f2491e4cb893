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

/// What a question comes to in one index, whatever its problem.
struct Asker {
    /// Throws InputError for unknown limits.
    Asker(const SettingsIndex& settings_index, const Question& question);

    PlatformDescription platform;
    /// With those that every device of the back end has.
    ResourceLimits limits;
    std::optional<std::vector<Settings>> variants;
    /// With variants: whether each of the file's settings is of one of them.
    std::vector<bool> is_compiled;
    /// The tuned platforms that are like it, the most alike first.
    std::vector<std::pair<std::string, Similarity>> relatives;
};

/// It points into the index.
struct Pick {
    Match match = Match::by_default;
    const Settings* settings = nullptr;
    /// Null for the default.
    const ProblemOutcomes* problem = nullptr;
    /// Null for the default and the portable settings.
    const Outcome* from = nullptr;
    /// On the one platform that it comes from.
    double efficiency = 0;
    /// Set for a similar platform.
    std::optional<Similarity> similarity;
    /// Holds a default that the index does not.
    std::shared_ptr<const Settings> found_default;

    /// Its key in `SettingsFile::losses`.
    [[nodiscard]] std::string step() const {
        return similarity ? to_text(*similarity) : to_text(match);
    }
};

/// What a trial hides of the results of the platform in question.
enum class Hidden : std::uint8_t { nothing, this_problem, every_problem };

/// With `little`, the steps give up where they would try many problems, or search for a default.
enum class Effort : std::uint8_t { any, little };

/// Each step gives whole settings that meet the constraints, the limits and the variants, and are
/// not known to fail on the platform. The arguments must outlive it.
class Steps {
public:
    Steps(const SettingsIndex& settings_index, const Asker& asker, const Problem& problem,
          Hidden hidden = Hidden::nothing, Effort effort = Effort::any);

    /// If so, nothing that the steps have given counts.
    [[nodiscard]] bool gave_up() const { return gave_up_; }

    /// The platform's own results: `exact`, `runner_up` or `nearest_problem`.
    [[nodiscard]] std::optional<Pick> own() const;
    [[nodiscard]] std::optional<Pick> similar() const;
    [[nodiscard]] std::optional<Pick> portable() const;
    [[nodiscard]] std::optional<Pick> by_default() const;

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
    [[nodiscard]] const Settings* step_of_range() const;
    [[nodiscard]] std::optional<Pick> default_here() const;
    [[nodiscard]] bool is_compiled(std::size_t position) const {
        return !asker_.variants || asker_.is_compiled[position];
    }
    [[nodiscard]] bool is_compiled(const Settings& settings) const;
    [[nodiscard]] bool fails_here(const Settings& settings) const;
    [[nodiscard]] bool is_wrong_somewhere(const Settings& settings) const;
    /// All but the variants. Settings from another platform must also have values that this back
    /// end lists, and those that were not `verified` for this very question must be wrong for no
    /// problem.
    [[nodiscard]] bool can_use(const Settings& settings, bool foreign, bool verified = false) const;

    const SettingsIndex& index_;
    const Asker& asker_;
    const Problem& problem_;
    Hidden hidden_;
    Effort effort_;
    const BackendSpace* space_;
    NearestProblems nearest_;
    mutable bool gave_up_ = false;
};

/// Nothing if they were not measured there.
std::optional<double> efficiency_in(const SettingsFile& file, const Outcome& outcome,
                                    const Settings& settings);

} // namespace crosstune::lookup
