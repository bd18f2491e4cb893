#pragma once

#include "tuner/statistics/objective.hpp"
#include "tuner/space/space.hpp"

namespace crosstune {

class Sources;

struct Observation {
    Point point;
    Cost cost;
};

/// The lower cost first, failures last, and ties in the order of the points.
bool is_better(const Observation& a, const Observation& b);

struct StrategySetup {
    /// It must outlive the strategy.
    const Space& space;
    std::uint64_t seed = 1;
    /// Results from elsewhere to learn from, if any.
    std::shared_ptr<Sources> sources;
    /// If set, only the points that it accepts are proposed.
    std::function<bool(const Point&)> may_propose;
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
    std::optional<Point> ask();
    /// The point need not have been proposed, but is told once only.
    void tell(const Point& point, Cost cost);
    /// No result will come for this proposal.
    void withdraw(const Point& point);

protected:
    /// A free point, or nothing if there are none.
    virtual std::optional<Point> propose() = 0;

    [[nodiscard]] const Space& space() const { return setup_.space; }
    Random& random() { return random_; }
    /// In the order they were told.
    [[nodiscard]] const std::vector<Observation>& observations() const { return observations_; }
    /// Up to `count` correct ones, by their positions in `observations`, the best first.
    [[nodiscard]] std::vector<std::size_t> leaders(std::size_t count) const;
    /// Proposed, and not yet told.
    [[nodiscard]] const std::vector<Point>& pending() const { return pending_; }

    [[nodiscard]] bool is_free(const Point& point) const;
    std::optional<Point> first_free();
    std::optional<Point> random_free();
    /// With `changes` parameters drawn afresh. It may not be valid.
    Point mutated(Point point, int changes);

private:
    StrategySetup setup_;
    Random random_;
    std::vector<Observation> observations_;
    std::vector<Point> pending_;
    PointSet taken_;
    std::function<std::optional<Point>()> in_order_;
};

std::unique_ptr<Strategy> make_exhaustive(const StrategySetup& setup);
std::unique_ptr<Strategy> make_random(const StrategySetup& setup);
std::unique_ptr<Strategy> make_local(const StrategySetup& setup);
std::unique_ptr<Strategy> make_evolution(const StrategySetup& setup);
std::unique_ptr<Strategy> make_model(const StrategySetup& setup);

/// Throws InputError unless `name` is a strategy.
void check_strategy(std::string_view name);

/// `auto` is exhaustive if the budget `covers` the space, and the model otherwise.
std::unique_ptr<Strategy> make_strategy(std::string_view name, bool covers,
                                        const StrategySetup& setup);
/// Whether results change what it proposes.
bool learns(std::string_view name, bool covers);
bool uses_sources(std::string_view name, bool covers = false);

} // namespace crosstune
