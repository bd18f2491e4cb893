// The host's scan. The threads take neighbouring blocks that fit in their caches: each finds its
// block's total, and then scans the block from the total of those before. So memory is read once.
#pragma once

#include <crosstune/host/rows.hpp>
#include <crosstune/host/threads.hpp>

namespace crosstune::detail {

template <class View, class Reduction, class Body>
void scan_on_host(View out, span all, Reduction by, Body body, int thread_limit) {
    using T = typename Reduction::value;
    struct alignas(line_bytes) padded {
        T total;
    };
    constexpr index block = 16384;
    const index blocks = (all.size() + block - 1) / block;
    const int most = thread_count(thread_limit);
    const int wanted = blocks < most ? static_cast<int>(blocks > 0 ? blocks : 1) : most;
    // Two sets in turn, so that one barrier a round is enough.
    auto* totals = static_cast<padded*>(
        __builtin_alloca_with_align(2 * sizeof(padded) * wanted, 8 * line_bytes));
#pragma omp parallel num_threads(wanted) firstprivate(out, by, body)
    {
        const index threads = team_size();
        const index own = thread_number();
        const auto at = [](const auto& function, int /*row*/, index i) { return function(i); };
        T before = by.identity;
        for (index round = 0; round * threads < blocks; ++round) {
            const index begin = all.begin + (round * threads + own) * block;
            const span part{begin, all.end - begin < block ? all.end : begin + block};
            padded* set = totals + round % 2 * threads;
            set[own].total = reduce_row<Body, Reduction>{body, by}.template run<1>(part, at);
#pragma omp barrier
            T running = before;
            for (index other = 0; other < threads; ++other) {
                running = other == own ? before : running;
                before = by.combine(before, set[other].total);
            }
            for (index i = part.begin; i < part.end; ++i) {
                running = by.combine(running, body(i));
                out(i) = running;
            }
        }
    }
}

} // namespace crosstune::detail
