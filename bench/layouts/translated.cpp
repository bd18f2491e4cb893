// Translated functions beside hand-written ones, each with its allocation and conversions.
#include "bench/layouts/rounds.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

using Himeno = void(int, int, int, int, float*, double*, float*, float*, float*, float*, float*,
                    float*);
using Particles = void(int, long, float*);
extern "C" Himeno himeno_init, himeno_by_hand, himeno_fixed, himeno_auto;
extern "C" Particles particles_by_hand, particles_expanded, particles_flat;

namespace {

/// The array after a run that starts from its first values.
std::vector<float> result_of(const std::function<void()>& run, const bench::Filled<float>& array,
                             long count) {
    array.refill();
    run();
    return {array.data(), array.data() + count};
}

void compare(const std::string& name, const bench::Filled<float>& array, long count,
             const std::function<void()>& by_hand, const std::function<void()>& translated) {
    bench::require(result_of(by_hand, array, count) == result_of(translated, array, count), name);
    bench::time_pairs(name, by_hand, translated);
}

void compare_himeno(const std::string& name, Himeno* translated) {
    constexpr long points = 65L * 65 * 129;
    const bench::Filled<float> p(points);
    const bench::Filled<float> next(points);
    const bench::Filled<float> a(4 * points);
    const bench::Filled<float> b(3 * points);
    const bench::Filled<float> c(3 * points);
    const bench::Filled<float> source(points);
    const bench::Filled<float> mask(points);
    // Small enough for the iteration to stay finite.
    std::transform(b.data(), b.data() + 3 * points, b.data(), [](float x) { return x / 32; });
    std::transform(mask.data(), mask.data() + points, mask.data(), [](float x) { return x / 2; });
    double residual = 0;
    const auto call = [&](Himeno* function) {
        function(100, 65, 65, 129, p.data(), &residual, next.data(), a.data(), b.data(), c.data(),
                 source.data(), mask.data());
    };
    call(himeno_init);
    compare(name, p, points, [&] { call(himeno_by_hand); }, [&] { call(translated); });
    bench::require(std::isfinite(residual), name);
}

void compare_particles(const std::string& name, Particles* translated) {
    constexpr long count = 1'000'003;
    constexpr int steps = 100;
    const bench::Filled<float> p(4 * count);
    compare(
        name, p, 4 * count, [&] { particles_by_hand(steps, count, p.data()); },
        [&] { translated(steps, count, p.data()); });
}

} // namespace

void bench::compare_all() {
    compare_himeno("Himeno, transpose with the rule 2314", himeno_fixed);
    compare_himeno("Himeno, transpose with auto at 2314", himeno_auto);
    compare_particles("particles, expand", particles_expanded);
    compare_particles("particles, redim-transpose", particles_flat);
}
