#include "tuner/search/strategy.hpp"

namespace crosstune {
namespace {

class Exhaustive : public Strategy {
public:
    explicit Exhaustive(const Space& space) : space_(space) {}

    std::optional<Settings> ask() override {
        return next_ < space_.size() ? std::optional(space_.at(next_++)) : std::nullopt;
    }

private:
    const Space& space_;
    std::size_t next_ = 0;
};

} // namespace

std::unique_ptr<Strategy> make_exhaustive(const Space& space) {
    return std::make_unique<Exhaustive>(space);
}

} // namespace crosstune
