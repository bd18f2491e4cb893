// Answers to "what is best here?".
#pragma once

#include "server/store/kernels.hpp"
#include "server/store/measurements.hpp"

namespace crosstune {

/// What its results were checked against.
std::string verified_by(const StoredKernel& stored);

/// Nothing for imported results, and where the problem has no valid settings.
std::optional<Settings> default_of(const StoredKernel& stored, const Series& series);

/// The default settings as the platform measures them.
std::optional<Settings> measured_default(const StoredKernel& stored, const Series& series);
std::optional<Settings> measured_default(const Kernel& kernel, const Problem& problem,
                                         const Platform& platform);

/// The settings and figures of the best that a platform's rounds give; nothing if it has none.
std::optional<BestReport> exact_best(const StoredKernel& stored, const Problem& problem,
                                     const PlatformResults& results);

/// A series' best with all that is known of it, for swept and imported results alike.
std::optional<BestReport> best_of(Connection& db, const StoredKernel& stored, const Series& series);

/// What converting to the best's layouts costs, and when that pays. Nothing if it needs none.
std::optional<ConversionCost> conversion_of(Connection& db, const Series& series,
                                            const PlatformResults& results, const BestReport& best,
                                            std::int64_t last = latest_measurement);

} // namespace crosstune
