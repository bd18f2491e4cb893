// What the layout benchmarks share. Each is one source file, which defines `compare_all`.
#pragma once

#include "bench/layouts/pages.hpp"

#include <chrono>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <string>

namespace bench {

/// Values in [0.5, 1.5) that differ from their neighbours'.
template <class T>
class Filled {
public:
    explicit Filled(long count) : pages_(count * sizeof(T)), count_(count) { refill(); }

    void refill() const {
#pragma omp parallel for schedule(static)
        for (long i = 0; i < count_; ++i) {
            data()[i] = T{0.5} + static_cast<T>(i * 7919 % 4093) / 4093;
        }
    }

    [[nodiscard]] T* data() const { return static_cast<T*>(pages_.data()); }

private:
    Pages pages_;
    long count_;
};

inline void require(bool agrees, const std::string& name) {
    if (!agrees) {
        throw std::runtime_error(name + ": the result is wrong");
    }
}

/// Prints `BASELINE_NS CANDIDATE_NS NAME` for each round. The two take turns at going first.
inline void time_pairs(const std::string& name, const std::function<void()>& baseline,
                       const std::function<void()>& candidate) {
    using Clock = std::chrono::steady_clock;
    const auto time_ns = [](const std::function<void()>& run) {
        const auto start = Clock::now();
        run();
        return std::chrono::duration<double, std::nano>(Clock::now() - start).count();
    };
    constexpr int fewest_rounds = 10;
    const auto end = Clock::now() + std::chrono::seconds(2);
    for (int round = 0; round < fewest_rounds || Clock::now() < end; ++round) {
        const bool swapped = round % 2 == 1;
        const double first = time_ns(swapped ? candidate : baseline);
        const double second = time_ns(swapped ? baseline : candidate);
        std::printf("%.0f %.0f %s\n", swapped ? second : first, swapped ? first : second,
                    name.c_str());
    }
}

void compare_all();

} // namespace bench
