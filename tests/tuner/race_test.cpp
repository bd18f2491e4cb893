#include "tuner/statistics/race.hpp"
#include "tuner/statistics/statistics.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>

using namespace crosstune;

namespace {

constexpr double ms = 1e6;

/// Runs three times slower until its clock reaches the end of the spell.
struct Device {
    double spell_ns = 0;
    double clock_ns = 0;

    double time(double usual_ns) {
        const double taken = clock_ns < spell_ns ? 3 * usual_ns : usual_ns;
        clock_ns += taken;
        return taken;
    }

    statistics::RaceResult race(double usual_ns, std::optional<double> leader_ns) {
        const auto sample = [&](int count) {
            REQUIRE(count > 0);
            std::vector<double> samples(count);
            for (double& taken : samples) {
                taken = time(usual_ns);
            }
            return samples;
        };
        const auto slowdown = [&] { return time(*leader_ns) / *leader_ns; };
        return leader_ns ? statistics::run_race({sample, leader_ns, slowdown})
                         : statistics::run_race({sample});
    }
};

} // namespace

TEST_CASE("a race ends when its samples have taken long enough, but not before the third") {
    const auto samples_for = [](double time_ns, double enough_ns) {
        return statistics::run_race(
                   {.sample = [=](int count) { return std::vector(count, time_ns); },
                    .leader = time_ns,
                    .slowdown = [] { return 1.0; },
                    .enough_ns = enough_ns})
            .samples_ns.size();
    };
    CHECK(samples_for(1 * ms, 30 * ms) == 9);
    CHECK(samples_for(7 * ms, 30 * ms) == 5);
    CHECK(samples_for(100 * ms, 30 * ms) == 3);
}

TEST_CASE("the median of an even count lies between the middle two") {
    CHECK(statistics::median({3}) == 3);
    CHECK(statistics::median({9, 1, 2}) == 2);
    CHECK(statistics::median({4, 1, 100, 2}) == 3);
}

TEST_CASE("the median's interval has the sign test's ranks") {
    // For n values, the largest rank r with P(Binomial(n, 1/2) < r) <= 0.025.
    for (const auto& [count, rank] : {std::pair{1, 1},
                                      {5, 1},
                                      {6, 1},
                                      {8, 1},
                                      {9, 2},
                                      {11, 2},
                                      {12, 3},
                                      {20, 6},
                                      {21, 6},
                                      {41, 14},
                                      {100, 40},
                                      {2000, 956}}) {
        std::vector<double> values(count);
        std::iota(values.rbegin(), values.rend(), 1);
        CHECK(statistics::median_interval(values).low == rank);
        CHECK(statistics::median_interval(values).high == count + 1 - rank);
    }
}

TEST_CASE("the median's interval covers it 95 times in 100 or more") {
    for (int count = 6; count <= 13; ++count) {
        int covered = 0;
        for (int signs = 0; signs < 1 << count; ++signs) {
            std::vector<double> values(count);
            for (int i = 0; i < count; ++i) {
                values[i] = (signs >> i & 1) == 1 ? 1 : -1;
            }
            const Interval interval = statistics::median_interval(values);
            covered += interval.low < 0 && interval.high > 0 ? 1 : 0;
        }
        CHECK(covered >= 0.95 * (1 << count));
    }
}

TEST_CASE("pairing cancels drift") {
    const statistics::Ratio ratio = statistics::paired_ratio({2, 20, 200, 7}, {1, 10, 100});
    CHECK(ratio.value == 2);
    CHECK(ratio.interval.low == 2);
    CHECK(ratio.interval.high == 2);
}

TEST_CASE("the closer a variant is, the more samples it gets") {
    CHECK(Device{}.race(ms, std::nullopt).samples_ns.size() == 9);
    CHECK(Device{}.race(0.5 * ms, ms).samples_ns.size() == 9);
    CHECK(Device{}.race(1.05 * ms, ms).samples_ns.size() == 9);
    CHECK(Device{}.race(1.2 * ms, ms).samples_ns.size() == 6);
    CHECK(Device{}.race(10 * ms, ms).samples_ns.size() == 4);
    CHECK(Device{}.race(100 * ms, ms).samples_ns.size() == 2);
    CHECK(Device{}.race(1000 * ms, ms).samples_ns.size() == 1);
}

TEST_CASE("the fastest variant outlasts a slow spell, whenever that ends") {
    for (int spell_ms = 0; spell_ms <= 200; spell_ms += 5) {
        CAPTURE(spell_ms);
        const auto [samples, slowdown] = Device{.spell_ns = spell_ms * ms}.race(9 * ms, 10 * ms);
        CHECK(samples.size() == 9);
        CHECK(statistics::median(samples) / slowdown == doctest::Approx(9 * ms));
    }
}

TEST_CASE("a slow spell does not hold up the race") {
    Device lasting{.spell_ns = INFINITY};
    const statistics::RaceResult result = lasting.race(ms, ms);
    CHECK((statistics::median(result.samples_ns) == 3 * ms && result.slowdown == 3));
    CHECK(lasting.clock_ns < 50 * ms);

    Device too_slow_anyway{.spell_ns = INFINITY};
    too_slow_anyway.race(2 * ms, ms);
    CHECK(too_slow_anyway.clock_ns < 30 * ms);
}

TEST_CASE("finalists are the few correct variants near the fastest") {
    const auto finalists =
        statistics::choose_finalists({{.time_ns = 140},
                                      {.time_ns = 120},
                                      {.status = Status::wrong_result, .time_ns = 1},
                                      {.time_ns = 0},
                                      {.time_ns = -5},
                                      {.time_ns = NAN},
                                      {.time_ns = 100}});
    REQUIRE(finalists.size() == 2);
    CHECK(finalists[0].time_ns == 100);
    CHECK(finalists[1].time_ns == 120);
    CHECK(statistics::choose_finalists(std::vector<Known>(50, {.time_ns = 1})).size() == 8);
    CHECK(statistics::choose_finalists({{.status = Status::crash}}).empty());
}

TEST_CASE("a round has enough passes for an interval, however slow") {
    CHECK(statistics::passes_for(1) == 41);
    CHECK(statistics::passes_for(400 * ms) == 21);
    CHECK(statistics::passes_for(1e6 * ms) == 7);
}
