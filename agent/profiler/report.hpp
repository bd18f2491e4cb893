// Profiles as JSON. It is written by hand so that a million launches need no tree.
#pragma once

#include "agent/profiler/metrics.hpp"

namespace crosstune::profiler {

std::string json_string(std::string_view text);

/// A count has all its digits, and no exponent.
std::string count_text(double value);

/// `"Metrics": {...}`, with the values as strings and null for one that is unavailable.
std::string metrics_member(const std::vector<Reading>& readings, std::optional<double> duration_ns);

} // namespace crosstune::profiler
