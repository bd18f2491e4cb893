#pragma once

#include "server/store/measurements.hpp"

namespace crosstune::scheduler {

/// What a search on the series can learn from: the closest few other series of a kernel of the
/// same name, imported ones included, each thinned as `thinned` does.
std::vector<History> load_histories(store::Connection& db, const store::Series& series);

} // namespace crosstune::scheduler
