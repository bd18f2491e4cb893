// How many values fall into each of 256 equal bins between 0 and 1.
// A team counts a part of the values in its scratch, and then adds its counts to the result.
#include <crosstune/portable.hpp>

namespace ct = crosstune;

#ifndef PART
#define PART 16384
#endif

void histogram(auto& queue, auto counts, auto values, ct::index n) {
    constexpr int bins = 256;
    struct own_counts {
        int at[bins];
    };
    queue.with({.threads = 1}).for_each(ct::range(bins), [=](ct::index bin) { counts(bin) = 0; });
    const auto count = [=](auto& team, ct::index part) {
        team.for_each(ct::range(bins), [&](ct::index bin) { team.scratch.at[bin] = 0; });
        team.for_each(
            ct::range(ct::span{part * PART, ct::min(part * PART + PART, n)}), [&](ct::index i) {
                team.add(
                    team.scratch.at[ct::min(static_cast<ct::index>(values(i) * bins), bins - 1L)],
                    1);
            });
        team.for_each(ct::range(bins),
                      [&](ct::index bin) { ct::atomic_add(counts(bin), team.scratch.at[bin]); });
    };
    queue.for_each_team(ct::range((n + PART - 1) / PART), ct::team_of<256, own_counts>{}, count);
}
