#include "tuner/search/strategy.hpp"

namespace crosstune::search {
namespace {

constexpr std::size_t random_starts = 8;
constexpr int perturbed_parameters = 3;

/// Moves to the first neighbour that is better. Where none is, it climbs again from a point a few
/// changes away from the best so far.
class LocalSearch : public Strategy {
public:
    using Strategy::Strategy;

private:
    std::optional<space::Point> propose() override {
        follow_results();
        if (!here_ || observations().size() + pending().size() < random_starts) {
            return random_free();
        }
        while (!untried_.empty()) {
            space::Point next = std::move(untried_.back());
            untried_.pop_back();
            if (is_free(next)) {
                return next;
            }
        }
        return perturb_best();
    }

    void follow_results() {
        bool moved = false;
        for (; followed_ < observations().size(); ++followed_) {
            const Observation& result = observations()[followed_];
            if (result.cost &&
                (!here_ || *result.cost < *here_->cost || result.point == restart_)) {
                here_ = result;
                moved = true;
            }
        }
        if (moved) {
            untried_ = space().neighbours(here_->point);
            random().shuffle(untried_);
        }
    }

    std::optional<space::Point> perturb_best() {
        const space::Point& best = observations()[leaders(1).front()].point;
        for (int attempt = 0; attempt < 100; ++attempt) {
            if (space::Point point = mutated(best, perturbed_parameters);
                is_free(point) && space().contains(point)) {
                return restart_ = point;
            }
        }
        return restart_ = random_free();
    }

    std::optional<Observation> here_;
    std::vector<space::Point> untried_;
    std::optional<space::Point> restart_;
    std::size_t followed_ = 0;
};

} // namespace

std::unique_ptr<Strategy> make_local(const StrategySetup& setup) {
    return std::make_unique<LocalSearch>(setup);
}

} // namespace crosstune::search
