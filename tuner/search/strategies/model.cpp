#include "tuner/search/surrogate.hpp"

#include <algorithm>

namespace crosstune::search {
namespace {

/// A cold search begins with the least odd of so many random points, and goes on so until it has a
/// result.
constexpr int initial_draws = 8;

/// After so many results without a new best, every other proposal ignores the sources.
constexpr std::size_t trust_without_gain = 12;

/// Once this share of the space has brought no new best, a better point is likely one that its
/// neighbours speak against. The model would come to it last, so points are drawn at random.
constexpr double share_without_gain = 0.1;
constexpr double least_without_gain = 10;

/// These bound a proposal's time, however large the space and however many the results.
constexpr std::size_t max_fitted = 256;
constexpr std::size_t max_pending = 64;
constexpr std::size_t max_neighbours = 64;
constexpr std::size_t random_candidates = 100;
constexpr std::size_t leaders_searched = 3;
constexpr std::size_t mutants_each = 20;
constexpr std::size_t source_bests_reused = 60;
constexpr std::size_t shortlist_size = 60;
constexpr std::size_t climbers = 2;
constexpr int climbs = 3;

/// The points that one proposal chooses among.
class Candidates {
public:
    struct Rated {
        double acquisition;
        space::Point point;
    };

    void offer(space::Point point) {
        if (seen_.insert(point).second) {
            offered_.push_back(std::move(point));
        }
    }

    /// The most promising so far, in order.
    const std::vector<Rated>& rate(const Surrogate& surrogate) {
        const std::vector<double> scores = surrogate.acquisition(offered_);
        for (std::size_t i = 0; i < offered_.size(); ++i) {
            rated_.push_back({scores[i], std::move(offered_[i])});
        }
        offered_.clear();
        const auto kept = std::min<std::ptrdiff_t>(std::ssize(rated_), shortlist_size);
        std::ranges::partial_sort(rated_, rated_.begin() + kept, std::greater{},
                                  &Rated::acquisition);
        rated_.resize(kept);
        return rated_;
    }

private:
    space::PointSet seen_;
    std::vector<space::Point> offered_;
    std::vector<Rated> rated_;
};

/// Bayesian optimisation. The most promising point is looked for by climbing, from the best
/// results, the sources' best points, random points and the last proposal's runners-up.
class Model : public Strategy {
public:
    explicit Model(const StrategySetup& setup)
        : Strategy(setup), features_(space().parameters()), cold_(features_, nullptr) {
        if (setup.sources && setup.sources->size() > 0) {
            warm_.emplace(features_, setup.sources.get());
            shortlist_ = source_bests_ = setup.sources->best_points();
        }
    }

private:
    std::optional<space::Point> propose() override {
        // The default's result alone would send every seed the same way.
        if (!warm_ && observations().size() < (has_drawn_ ? 1 : 2)) {
            has_drawn_ = true;
            return initial_point();
        }
        const std::vector<std::size_t> best = leaders(leaders_searched);
        const std::size_t since_gain = observations().size() - (best.empty() ? 0 : best[0] + 1);
        if (static_cast<double>(since_gain) >=
            std::max(least_without_gain, share_without_gain * space().count())) {
            return random_free();
        }
        const std::size_t asked = observations().size() + pending().size();
        const bool goes_cold = !warm_ || (since_gain >= trust_without_gain && asked % 2 == 0);
        Surrogate& surrogate = goes_cold ? cold_ : *warm_;
        const auto recent = std::min<std::ptrdiff_t>(std::ssize(pending()), max_pending);
        surrogate.fit(fitted_results(), {pending().end() - recent, pending().end()},
                      observations().size());
        Candidates candidates;
        offer_starts(best, candidates);
        climb(surrogate, candidates);
        shortlist_.clear();
        for (const Candidates::Rated& rated : candidates.rate(surrogate)) {
            shortlist_.push_back(rated.point);
        }
        return shortlist_.empty() ? random_free() : shortlist_.front();
    }

    std::optional<space::Point> initial_point() {
        std::optional<space::Point> chosen = random_free();
        for (int draw = 1; draw < initial_draws && chosen; ++draw) {
            if (space::Point other = space().sample(random());
                is_free(other) && features_.oddness(other) < features_.oddness(*chosen)) {
                chosen = std::move(other);
            }
        }
        return chosen;
    }

    /// All while they are few; then the best, the latest and a random selection.
    std::vector<const Observation*> fitted_results() {
        const std::size_t count = observations().size();
        std::vector<bool> chosen(count, count <= max_fitted);
        if (count > max_fitted) {
            std::fill(chosen.end() - max_fitted / 4, chosen.end(), true);
            for (const std::size_t leader : leaders(max_fitted / 2)) {
                chosen[leader] = true;
            }
            for (std::size_t i = 0; i < max_fitted / 4; ++i) {
                chosen[random().below(count)] = true;
            }
        }
        std::vector<const Observation*> results;
        for (std::size_t i = 0; i < count; ++i) {
            if (chosen[i]) {
                results.push_back(&observations()[i]);
            }
        }
        return results;
    }

    void offer(space::Point point, Candidates& candidates) const {
        if (is_free(point)) {
            candidates.offer(std::move(point));
        }
    }

    void offer_neighbours(const space::Point& point, Candidates& candidates) {
        std::vector<space::Point> neighbours = space().neighbours(point);
        random().shuffle(neighbours);
        neighbours.resize(std::min(neighbours.size(), max_neighbours));
        for (space::Point& neighbour : neighbours) {
            offer(std::move(neighbour), candidates);
        }
    }

    void offer_starts(const std::vector<std::size_t>& best, Candidates& candidates) {
        for (space::Point& point : shortlist_) {
            offer(std::move(point), candidates);
        }
        // Where sampling is by rejection, each sample can take a millisecond.
        for (std::size_t i = 0; i < random_candidates / (space().is_listed() ? 1 : 5); ++i) {
            offer(space().sample(random()), candidates);
        }
        for (std::size_t i = 0; !source_bests_.empty() && i < source_bests_reused; ++i) {
            offer(source_bests_[random().below(source_bests_.size())], candidates);
        }
        for (const std::size_t leader : best) {
            const space::Point& point = observations()[leader].point;
            offer_neighbours(point, candidates);
            // A constraint can bar each of two changes, and allow both together.
            for (std::size_t i = 0; i < mutants_each; ++i) {
                if (space::Point mutant = mutated(point, 2); space().contains(mutant)) {
                    offer(std::move(mutant), candidates);
                }
            }
        }
    }

    void climb(const Surrogate& surrogate, Candidates& candidates) {
        space::PointSet climbed;
        // Later proposals go on from where the earlier ones got to.
        for (int round = 0; round < (observations().empty() ? 3 * climbs : climbs); ++round) {
            const std::vector<Candidates::Rated>& rated = candidates.rate(surrogate);
            for (std::size_t i = 0; i < std::min(rated.size(), climbers); ++i) {
                if (climbed.insert(rated[i].point).second) {
                    offer_neighbours(rated[i].point, candidates);
                }
            }
        }
    }

    Features features_;
    Surrogate cold_;
    std::optional<Surrogate> warm_;
    std::vector<space::Point> source_bests_;
    std::vector<space::Point> shortlist_;
    bool has_drawn_ = false;
};

} // namespace

std::unique_ptr<Strategy> make_model(const StrategySetup& setup) {
    return std::make_unique<Model>(setup);
}

} // namespace crosstune::search
