// An inclusive scan: sums(i) = the sum of counts(j) for j up to and including i.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

void prefix_sum(auto& queue, auto sums, auto counts, ct::index n) {
    queue.scan(sums, ct::range(n), ct::by_sum<long>(), [=](ct::index i) { return counts(i); });
}
