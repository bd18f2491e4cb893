// What every search strategy implements, and the table that lists them.
#pragma once

#include "tuner/space/space.hpp"
#include "tuner/statistics/objective.hpp"

namespace crosstune::search {

class Sources;

/// A point that has been evaluated. It has no cost if it failed.
struct Observation {
    space::Point point;
    statistics::Cost cost;
};

/// The lower cost first, failures last, and ties in the order of the points.
bool is_better(const Observation& a, const Observation& b);

/// What a strategy is made from.
struct StrategySetup {
    /// It must outlive the strategy.
    const space::Space& space;
    std::uint64_t seed = 1;
    /// Results from elsewhere to learn from, if any.
    std::shared_ptr<Sources> sources;
    /// If set, only the points that it accepts are proposed.
    std::function<bool(const space::Point&)> may_propose;
};

/// Proposes points of a space. Given the same seed and the same results it proposes the same
/// points. A sweep resumes by telling it the stored results as if they were new.
class Strategy {
public:
    explicit Strategy(StrategySetup setup) : setup_(std::move(setup)), random_(setup_.seed) {}
    Strategy(const Strategy&) = delete;
    Strategy& operator=(const Strategy&) = delete;
    virtual ~Strategy() = default;

    /// A point neither proposed nor told before, or nothing once there are none. It may be asked
    /// several times before it is told, so that compiles overlap.
    std::optional<space::Point> ask();
    /// The point need not have been proposed, but is told once only.
    void tell(const space::Point& point, statistics::Cost cost);
    /// No result will come for this proposal.
    void withdraw(const space::Point& point);

protected:
    /// A free point, or nothing if there are none.
    virtual std::optional<space::Point> propose() = 0;

    [[nodiscard]] const space::Space& space() const { return setup_.space; }
    Random& random() { return random_; }
    /// In the order they were told.
    [[nodiscard]] const std::vector<Observation>& observations() const { return observations_; }
    /// Up to `count` correct ones, by their positions in `observations`, the best first.
    [[nodiscard]] std::vector<std::size_t> leaders(std::size_t count) const;
    /// Proposed, and not yet told.
    [[nodiscard]] const std::vector<space::Point>& pending() const { return pending_; }

    [[nodiscard]] bool is_free(const space::Point& point) const;
    std::optional<space::Point> first_free();
    std::optional<space::Point> random_free();
    /// With `changes` parameters drawn afresh. It may not be valid.
    space::Point mutated(space::Point point, int changes);

private:
    StrategySetup setup_;
    Random random_;
    std::vector<Observation> observations_;
    std::vector<space::Point> pending_;
    space::PointSet taken_;
    std::function<std::optional<space::Point>()> in_order_;
};

/// A row of the table of strategies, from which the help, completion and validation derive.
struct StrategyKind {
    std::string_view name;
    std::unique_ptr<Strategy> (*make)(const StrategySetup& setup);
    /// Whether results change what it proposes.
    bool learns = false;
    /// Whether it also learns from other platforms, problems and versions.
    bool uses_sources = false;
    /// Whether it goes through the whole space when no budget is given.
    bool is_unbounded = false;
    /// If set, the strategy that runs in its place when the budget covers the whole space.
    std::string_view when_covered;
};

/// In the order of the help.
const std::vector<StrategyKind>& strategy_table();

/// The strategy that runs under this name, given whether the budget `covers` the space.
/// Throws InputError if there is none.
const StrategyKind& strategy_named(std::string_view name, bool covers = false);

/// Throws InputError unless `name` is a strategy.
void check_strategy(std::string_view name);

} // namespace crosstune::search
