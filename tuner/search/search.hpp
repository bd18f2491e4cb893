#pragma once

#include "schema/platform.hpp"
#include "schema/sweep.hpp"
#include "tuner/search/strategy.hpp"

#include <set>

namespace crosstune {

/// Evaluations for a sweep that gives no budget and does not ask for `exhaustive`.
inline constexpr std::int64_t default_evaluations = 200;

/// Throws InputError unless `name` is a strategy.
void check_strategy(std::string_view name);

/// A strategy on one platform, within a budget of evaluations: the default comes first, and
/// settings that give the same launch come once.
class Search {
public:
    /// The kernel must outlive the search.
    Search(const Kernel& kernel, Problem problem, Platform platform, const SearchOptions& options);

    std::optional<Settings> ask();
    void tell(const Settings& settings, std::optional<double> time_ns);

    /// The default settings, as they are measured on this platform.
    [[nodiscard]] const Settings& baseline() const { return baseline_; }
    /// Distinct launches in the space.
    [[nodiscard]] std::int64_t distinct() const { return distinct_; }
    /// How many points `ask` gives in all.
    [[nodiscard]] std::int64_t planned() const { return planned_; }

private:
    [[nodiscard]] std::int64_t count_distinct(const Settings& only) const;

    const Kernel& kernel_;
    Problem problem_;
    Platform platform_;
    Space space_;
    Settings baseline_;
    std::int64_t distinct_;
    std::int64_t planned_;
    std::unique_ptr<Strategy> strategy_;
    std::set<Settings> asked_;
};

} // namespace crosstune
