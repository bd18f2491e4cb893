// The lowest and the highest of some values, and the first place of the highest, in one pass.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

struct found {
    double lowest;
    ct::located<double> highest;
};

void extremes(auto& queue, auto bounds, auto place, auto values, ct::index n) {
    const auto low = ct::by_min<double>();
    const auto high = ct::by_argmax<double>();
    const auto both = ct::reduce_by(found{low.identity, high.identity}, [=](found a, found b) {
        return found{low.combine(a.lowest, b.lowest), high.combine(a.highest, b.highest)};
    });
    const auto point = [=](ct::index i) { return found{values(i), {values(i), i}}; };
    queue.reduce(ct::range(n), both, point, [=](found total) {
        bounds(0) = total.lowest;
        bounds(1) = total.highest.value;
        place(0) = total.highest.at;
    });
}
