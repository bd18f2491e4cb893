// Answers to "what is best here?".
#pragma once

#include "server/store/kernels.hpp"
#include "server/store/measurements.hpp"

namespace crosstune::queries {

/// What its results were checked against.
std::string verified_by(const store::StoredKernel& stored);

/// Nothing for imported results, and where the problem has no valid settings.
std::optional<Settings> default_of(const store::StoredKernel& stored, const store::Series& series);

/// The default settings as the platform measures them.
std::optional<Settings> measured_default(const store::StoredKernel& stored,
                                         const store::Series& series);

/// The settings and figures of the best that a platform's rounds give; nothing if it has none.
std::optional<BestReport> exact_best(const store::StoredKernel& stored, const Problem& problem,
                                     const statistics::PlatformResults& results);

/// Whether enough of the best's samples were disturbed to move their median.
bool is_doubtful(const BestReport& best, const statistics::PlatformResults& results);

/// A series' best with all that is known of it, for swept and imported results alike.
std::optional<BestReport> best_of(store::Connection& db, const store::StoredKernel& stored,
                                  const store::Series& series);

class SeriesResults;
/// The same, from the series' results.
std::optional<BestReport> best_in(const SeriesResults& results, const store::StoredKernel& stored,
                                  const store::Series& series);

/// What converting to the best's layouts costs, and when that pays. Nothing if it needs none.
std::optional<ConversionCost> conversion_of(store::Connection& db, const store::Series& series,
                                            const statistics::PlatformResults& results,
                                            const BestReport& best,
                                            std::int64_t last = store::latest_measurement);

} // namespace crosstune::queries
