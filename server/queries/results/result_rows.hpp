// A series' measurements as rows of a results file, for an export or a merge.
#pragma once

#include "server/store/kernels.hpp"
#include "server/store/measurements.hpp"
#include "tuner/exchange/exchange.hpp"

namespace crosstune {

/// In the order in which they were stored, each with the kernel's objective.
void for_each_result(Connection& db, const StoredKernel& stored, const Series& series,
                     const std::function<void(const ResultRow&)>& visit);

} // namespace crosstune
