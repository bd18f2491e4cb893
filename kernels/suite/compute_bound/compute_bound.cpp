// 128 multiply-adds on each element, so that arithmetic and not memory sets the pace:
//   out = f(f(... f(in))), where f(x) = x * factor + offset.
// Each must wait for the one before, so a body keeps CHAINS packs going at once.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

#ifndef CHAINS
#define CHAINS 8
#endif

void compute_bound(auto& queue, auto out, auto in, double factor, double offset, ct::index n) {
    constexpr ct::index lanes = ct::pack_size<double>;
    const ct::index blocks = n / (CHAINS * lanes);
    queue.for_each(ct::range(blocks), [=](ct::index block) {
        const auto start = [&](int chain) { return (block * CHAINS + chain) * lanes; };
        ct::pack<double> x[CHAINS];
        CROSSTUNE_UNROLL
        for (int chain = 0; chain < CHAINS; ++chain) {
            x[chain] = ct::pack_of<double>([&](ct::index lane) { return in(start(chain) + lane); });
        }
        for (int step = 0; step < 128; ++step) {
            CROSSTUNE_UNROLL
            for (auto& value : x) {
                value = value * factor + offset;
            }
        }
        CROSSTUNE_UNROLL
        for (int chain = 0; chain < CHAINS; ++chain) {
            ct::unpack<double>(x[chain],
                               [&](ct::index lane, double y) { out(start(chain) + lane) = y; });
        }
    });
    queue.for_each(ct::range(ct::span{blocks * CHAINS * lanes, n}), [=](ct::index i) {
        double x = in(i);
        for (int step = 0; step < 128; ++step) {
            x = x * factor + offset;
        }
        out(i) = x;
    });
}
