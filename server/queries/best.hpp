// Answers to "what is best here?".
#pragma once

#include "server/store/kernels.hpp"
#include "server/store/measurements.hpp"

namespace crosstune {

/// What its results were checked against.
std::string verified_by(const StoredKernel& stored);

/// The default settings as the platform measures them; nothing if the problem has no valid point.
std::optional<Settings> measured_default(const Kernel& kernel, const Problem& problem,
                                         const Platform& platform);

/// The platform's best, with its figures; nothing if it has none.
std::optional<BestReport> exact_best(const StoredKernel& stored, const Problem& problem,
                                     const PlatformResults& results);

/// As `exact_best`, for swept and imported results alike.
std::optional<BestReport> best_of(Connection& db, const StoredKernel& stored, const Series& series);

} // namespace crosstune
