// A series' measurements as rows of a results file, for an export or a merge.
#pragma once

#include "server/store/kernels.hpp"
#include "server/store/measurements.hpp"
#include "tuner/exchange/exchange.hpp"

namespace crosstune::queries {

/// In the order in which they were stored, each with the kernel's objective.
void for_each_result(store::Connection& db, const store::StoredKernel& stored,
                     const store::Series& series,
                     const std::function<void(const exchange::ResultRow&)>& visit);

} // namespace crosstune::queries
