// Which settings are within the limits that a question puts on parameters.
#pragma once

#include "schema/reports/summary.hpp"
#include "tuner/analysis/importance/point_table.hpp"

namespace crosstune::analysis {

/// From JSON. Throws InputError.
ParameterLimits parse_limits(const std::string& text);

/// `a = 1 or 2, b from 8 to 64`
std::string limits_text(const ParameterLimits& limits);

bool is_within(const ParameterLimits& limits, const Settings& settings);

/// The same for each of a table's `count` points.
std::vector<bool> points_within(const ParameterLimits& limits, const PointTable& table,
                                std::size_t count);

} // namespace crosstune::analysis
