#include "tuner/statistics/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace crosstune::statistics {

bool is_valid_time(double time_ns) { return time_ns > 0 && std::isfinite(time_ns); }

double median(std::vector<double> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    const double upper = values.at(values.size() / 2);
    return values.size() % 2 == 1 ? upper : (*std::max_element(values.begin(), middle) + upper) / 2;
}

Interval median_interval(std::vector<double> values) {
    std::ranges::sort(values);
    const auto n = static_cast<double>(values.size());
    // Leaving out k values at each end misses the median, on one side, when at most k of the n
    // fall below it: a binomial tail.
    double log_term = -n * std::log(2.0);
    double tail = std::exp(log_term);
    std::size_t left_out = 0;
    for (;; ++left_out) {
        const auto k = static_cast<double>(left_out + 1);
        log_term += std::log((n - k + 1) / k);
        tail += std::exp(log_term);
        if (tail > 0.025) {
            break;
        }
    }
    return {values.at(left_out), values.at(values.size() - 1 - left_out)};
}

std::vector<double> paired_ratios(std::vector<double> top, const std::vector<double>& bottom) {
    top.resize(std::min(top.size(), bottom.size()));
    for (std::size_t i = 0; i < top.size(); ++i) {
        top[i] /= bottom[i];
    }
    return top;
}

Ratio paired_ratio(const std::vector<double>& top, const std::vector<double>& bottom) {
    const std::vector<double> ratios = paired_ratios(top, bottom);
    return {median(ratios), median_interval(ratios)};
}

} // namespace crosstune::statistics
