// Checks a tuned kernel and hand-written code against each other, then times them interleaved.
#pragma once

#include "bench/harness/array.hpp"
#include "bench/harness/options.hpp"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <random>

namespace bench {

struct Contender {
    std::string name;
    Side side;
    std::function<void()> run;
};

struct Contest {
    std::vector<Contender> contenders;
    /// Fills every array, outputs included, so that an element left unwritten shows.
    std::function<void(Side)> fill;
    /// Fills the in-out arrays again, before each timed call.
    std::function<void(Side)> restore = [](Side) {};
    std::function<void(Side, std::vector<double>&)> read;
    double tolerance = 1e-13;
};

inline void check_results(const Contest& contest) {
    std::vector<double> expected;
    for (const Contender& contender : contest.contenders) {
        std::vector<double> got;
        contest.fill(contender.side);
        contender.run();
        contest.read(contender.side, got);
        const auto close = [&](double a, double b) {
            return std::abs(a - b) <= contest.tolerance * (1 + std::abs(b));
        };
        if (expected.empty()) {
            expected = std::move(got);
        } else if (!std::ranges::equal(got, expected, close)) {
            throw std::runtime_error(contender.name + " and " + contest.contenders[0].name +
                                     " give different results");
        }
    }
}

/// Prints `NANOSECONDS NAME` for each call. Every round runs each contender once.
inline void time_rounds(Contest contest, long rounds) {
    std::mt19937 random(std::random_device{}());
    for (long round = 0; round < rounds; ++round) {
        std::ranges::shuffle(contest.contenders, random);
        for (const Contender& contender : contest.contenders) {
            contest.restore(contender.side);
            const auto start = std::chrono::steady_clock::now();
            contender.run();
            const std::chrono::duration<double, std::nano> time =
                std::chrono::steady_clock::now() - start;
            std::printf("%.0f %s\n", time.count(), contender.name.c_str());
        }
    }
}

inline void hold(const Contest& contest, const Options& options) {
    check_results(contest);
    time_rounds(contest, options.integer("rounds"));
}

/// Each harness defines it.
void compare(const Options& options);

} // namespace bench
