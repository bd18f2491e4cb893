#include "tuner/search/strategy.hpp"

#include <algorithm>

namespace crosstune::search {
namespace {

constexpr std::size_t population = 12;
constexpr int attempts = 200;

/// Steady-state: the population is the best points so far, and each proposal is a child of two.
class Evolution : public Strategy {
public:
    using Strategy::Strategy;

private:
    std::optional<space::Point> propose() override {
        const std::vector<std::size_t> ranked = leaders(population);
        if (ranked.empty() || observations().size() + pending().size() < population) {
            return random_free();
        }
        for (int attempt = 0; attempt < attempts; ++attempt) {
            // The more of its children are known, the more a population has to mutate.
            const int changes = static_cast<int>(random().below(2)) + attempt / 25;
            if (space::Point child = mutated(child_of(ranked), changes);
                is_free(child) && space().contains(child)) {
                return child;
            }
        }
        return random_free();
    }

    /// The better of two.
    const space::Point& parent(const std::vector<std::size_t>& ranked) {
        const std::size_t first = random().below(ranked.size());
        return observations()[ranked[std::min(first, random().below(ranked.size()))]].point;
    }

    space::Point child_of(const std::vector<std::size_t>& ranked) {
        space::Point child = parent(ranked);
        const space::Point& other = parent(ranked);
        for (std::size_t i = 0; i < child.size(); ++i) {
            child[i] = random().below(2) == 0 ? child[i] : other[i];
        }
        return child;
    }
};

} // namespace

std::unique_ptr<Strategy> make_evolution(const StrategySetup& setup) {
    return std::make_unique<Evolution>(setup);
}

} // namespace crosstune::search
