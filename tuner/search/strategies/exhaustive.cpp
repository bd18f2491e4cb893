#include "tuner/search/strategy.hpp"

namespace crosstune::search {
namespace {

class Exhaustive : public Strategy {
public:
    using Strategy::Strategy;

private:
    std::optional<space::Point> propose() override { return first_free(); }
};

} // namespace

std::unique_ptr<Strategy> make_exhaustive(const StrategySetup& setup) {
    return std::make_unique<Exhaustive>(setup);
}

} // namespace crosstune::search
