#pragma once

#include "agent/backends/runner.hpp"

namespace crosstune::worker {

/// For a portable kernel, `conversion_metric`: the time that the host takes to convert the inputs
/// from row-major order and the outputs back. Each distinct conversion is timed once in a worker.
Metrics conversion_cost(const Kernel& kernel, const backends::Binding& binding);

} // namespace crosstune::worker
