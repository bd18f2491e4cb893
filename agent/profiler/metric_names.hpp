#pragma once

#include "agent/profiler/metrics.hpp"

namespace crosstune::profiler {

/// What the name comes to on the source, or why it comes to nothing.
Metric resolve_metric(CounterSource& source, const std::string& name);

} // namespace crosstune::profiler
