// Moving a series' measurements and rounds from one database to another.
#pragma once

#include "schema/protocol/job_file.hpp"
#include "server/store/kernels.hpp"
#include "server/store/measurements.hpp"

#include <functional>

namespace crosstune::imports {

/// In the order in which they were stored, without those carried here from `except_origin`.
void for_each_run(store::Connection& db, std::int64_t series, const std::string& except_origin,
                  const std::function<void(CarriedRun)>& visit);

/// Call it before a measurement is pruned, so that `drop_stored` still knows it.
void note_pruned(store::Connection& db, std::int64_t measurement);

/// Drops what the series holds already, or has had withdrawn or pruned: the same settings and
/// samples from the same millisecond. A round is kept or dropped whole.
void drop_stored(store::Connection& db, std::int64_t series, CarriedRun& run);

/// The platform as it is stored here, which is added if it is new. Throws InputError.
Platform adopt_platform(store::Connection& db, const Platform& platform);

/// The series here of a stored kernel, which is added if it is new. Throws InputError.
store::Series adopt_series(store::Connection& db, const store::StoredKernel& kernel,
                           const Problem& problem, const Platform& platform);

} // namespace crosstune::imports
