#pragma once

#include <vector>

namespace crosstune::search {

/// The mean and the population variance of some values.
struct Moments {
    double mean = 0;
    double variance = 0;
};

/// Both are 0 for no values.
inline Moments moments_of(const std::vector<double>& values) {
    Moments moments;
    const auto count = static_cast<double>(values.size());
    for (const double value : values) {
        moments.mean += value / count;
    }
    for (const double value : values) {
        moments.variance += (value - moments.mean) * (value - moments.mean) / count;
    }
    return moments;
}

} // namespace crosstune::search
