// The form in which the server answers a look-up.
#pragma once

#include "schema/reports/look_up.hpp"
#include "server/store/kernels.hpp"

namespace crosstune::queries {

LookUpReport exact_report(BestReport best, const store::StoredKernel& stored,
                          const Platform& platform);

/// The choice must have a match. `platform` is null unless it has a series for the problem.
LookUpReport fall_back_report(Choice choice, Problem problem, const store::StoredKernel& stored,
                              const Platform* platform);

} // namespace crosstune::queries
