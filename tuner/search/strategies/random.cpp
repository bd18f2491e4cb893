#include "tuner/search/strategy.hpp"

namespace crosstune::search {
namespace {

/// A Fisher-Yates shuffle that stores only the positions it has moved.
class RandomOrder : public Strategy {
public:
    explicit RandomOrder(const StrategySetup& setup) : Strategy(setup), left_(space().size()) {}

private:
    std::optional<space::Point> propose() override {
        if (!space().is_listed()) {
            return random_free();
        }
        while (left_ > 0) {
            const std::size_t slot = random().below(left_--);
            space::Point point = space().point(held_by(slot));
            moved_[slot] = held_by(left_);
            if (is_free(point)) {
                return point;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::size_t held_by(std::size_t slot) const {
        const auto found = moved_.find(slot);
        return found == moved_.end() ? slot : found->second;
    }

    std::size_t left_;
    std::unordered_map<std::size_t, std::size_t> moved_;
};

} // namespace

std::unique_ptr<Strategy> make_random(const StrategySetup& setup) {
    return std::make_unique<RandomOrder>(setup);
}

} // namespace crosstune::search
