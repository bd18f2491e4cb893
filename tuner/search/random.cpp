#include "tuner/random.hpp"
#include "tuner/search/strategy.hpp"

#include <unordered_map>

namespace crosstune {
namespace {

/// A Fisher-Yates shuffle that stores only the positions it has moved.
class RandomOrder : public Strategy {
public:
    RandomOrder(const Space& space, std::uint64_t seed)
        : space_(space), random_(seed), left_(space.size()) {}

    std::optional<Settings> ask() override {
        if (left_ == 0) {
            return std::nullopt;
        }
        const std::size_t slot = random_.below(left_--);
        const std::size_t drawn = held_by(slot);
        moved_[slot] = held_by(left_);
        return space_.at(drawn);
    }

private:
    [[nodiscard]] std::size_t held_by(std::size_t slot) const {
        const auto found = moved_.find(slot);
        return found == moved_.end() ? slot : found->second;
    }

    const Space& space_;
    Random random_;
    std::size_t left_;
    std::unordered_map<std::size_t, std::size_t> moved_;
};

} // namespace

std::unique_ptr<Strategy> make_random(const Space& space, std::uint64_t seed) {
    return std::make_unique<RandomOrder>(space, seed);
}

} // namespace crosstune
