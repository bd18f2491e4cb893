#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace crosstune::upkeep {

/// Counts of what has come over HTTP. Safe to use from several threads.
class Traffic {
public:
    /// The upper bounds of the histogram of durations.
    static constexpr std::array bounds_s{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0};

    struct OfRoute {
        std::map<int, std::int64_t> by_status;
        /// How many took no longer than each bound.
        std::array<std::int64_t, bounds_s.size()> within{};
        double total_s = 0;
    };

    /// `route` is a method and a route's pattern, never a caller's own text.
    void add(const std::string& route, int status, std::chrono::duration<double> taken);
    [[nodiscard]] std::map<std::string, OfRoute> by_route() const;

private:
    mutable std::mutex mutex_;
    std::map<std::string, OfRoute> routes_;
};

} // namespace crosstune::upkeep
