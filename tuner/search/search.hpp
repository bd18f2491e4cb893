#pragma once

#include "schema/platform.hpp"
#include "tuner/search/strategy.hpp"

#include <deque>
#include <set>

namespace crosstune::search {

/// For a sweep that gives no budget and does not ask for `exhaustive`.
inline constexpr std::int64_t default_evaluations = 200;
inline constexpr std::int64_t default_patience = 100;

/// A strategy on one platform, within a budget of evaluations: the default comes first, and
/// settings that give the same launch come once.
class Search {
public:
    /// The kernel must outlive the search. With a share, it proposes that part of the space only.
    Search(const Kernel& kernel, Problem problem, Platform platform, const SearchOptions& options,
           const std::vector<History>& histories = {}, std::optional<Share> share = {});

    /// A strategy that learns asks for these first, so it goes on from all that is stored. The
    /// others keep their own order.
    void add_known(const std::vector<Settings>& known);

    std::optional<Settings> ask();
    void tell(const Settings& settings, statistics::Cost cost);

    /// How many proposals to take before telling their results, when `wanted` would suit the
    /// compiler. The less a strategy has learned, the more each result is worth to it.
    [[nodiscard]] std::size_t batch_size(std::size_t wanted) const;

    /// What is left to do, or the next wave of it, split among up to `agents`. Empty if it is not
    /// worth splitting. `known` points are in the store, and all those given to `add_known` have
    /// been told.
    [[nodiscard]] std::vector<Share> next_wave(std::int64_t agents, std::int64_t wave,
                                               std::int64_t known, double spent_s) const;

    /// The default settings, as they are measured on this platform.
    [[nodiscard]] const Settings& baseline() const { return baseline_; }
    /// Distinct launches in the space; in a very large one, its points.
    [[nodiscard]] std::int64_t distinct() const { return distinct_; }
    /// How many points `ask` gives at most.
    [[nodiscard]] std::int64_t planned() const { return planned_; }
    /// Either of those as it is shown, since the largest spaces pass any integer.
    [[nodiscard]] double uncapped(std::int64_t count) const;
    [[nodiscard]] bool has_known_pending() const { return !known_pending_.empty(); }
    /// Whether it has run out of patience.
    [[nodiscard]] bool is_stalled() const { return patience_ && since_progress_ >= *patience_; }
    /// The names of the histories that it uses.
    [[nodiscard]] const std::vector<std::string>& learned_from() const { return learned_from_; }

private:
    [[nodiscard]] Settings launch_at(const space::Point& point) const;
    /// The point that stands for the launch, if the space has one.
    [[nodiscard]] std::optional<space::Point> point_of(const Settings& launch) const;
    void keep_distinct_launches();
    void plan_first_changes();
    std::optional<Settings> next_first_change();
    std::shared_ptr<Sources> learn(const std::vector<History>& histories);
    /// Returns whether the launch is new to this search.
    bool admit(const Settings& launch);
    [[nodiscard]] bool has_budget() const;

    const Kernel& kernel_;
    Problem problem_;
    Platform platform_;
    std::optional<Share> share_;
    std::optional<double> seconds_;
    space::Space space_;
    Settings baseline_;
    std::int64_t distinct_ = 0;
    std::int64_t planned_ = 0;
    std::optional<std::int64_t> patience_;
    std::vector<std::string> learned_from_;
    std::unique_ptr<Strategy> strategy_;
    bool learns_ = false;

    std::deque<Settings> known_pending_;
    /// The positions of a parameter and of its value. Each is made to the best point so far, before
    /// the strategy's own proposals.
    std::deque<std::pair<std::size_t, std::uint32_t>> first_changes_;
    Observation leader_;
    std::set<Settings> asked_;
    /// Launches that a point with other settings stands for.
    std::map<Settings, space::Point> representatives_;
    std::int64_t asked_in_share_ = 0;
    std::int64_t told_ = 0;
    /// The cost at the latest progress.
    statistics::Cost progress_cost_;
    std::int64_t since_progress_ = 0;
};

} // namespace crosstune::search
