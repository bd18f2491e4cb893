// Order statistics only: timings have long tails, so nothing here assumes a distribution.
#pragma once

#include "schema/measurement.hpp"

namespace crosstune::statistics {

/// Whether it is positive and finite. Nothing else is ever ranked or divided by.
bool is_valid_time(double time_ns);

/// Of at least one value.
double median(std::vector<double> values);

/// An interval that holds the true median with 95% confidence or more, from the sign test.
/// With fewer than six values it is their whole range, and the confidence is lower.
Interval median_interval(std::vector<double> values);

struct Ratio {
    double value = 1;
    Interval interval{1, 1};
};

/// The median of `top[i] / bottom[i]`. Pairing cancels drift that hits both alike.
Ratio paired_ratio(const std::vector<double>& top, const std::vector<double>& bottom);

/// Each of `top` over its partner.
std::vector<double> paired_ratios(std::vector<double> top, const std::vector<double>& bottom);

} // namespace crosstune::statistics
