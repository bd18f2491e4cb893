#pragma once

#include "schema/reports/reports.hpp"
#include "server/store/measurements.hpp"

namespace crosstune {

/// What converting to the best's layouts costs, and when that pays. Nothing if it needs none.
std::optional<ConversionCost> conversion_of(Connection& db, const Series& series,
                                            const PlatformResults& results, const BestReport& best,
                                            std::int64_t last = latest_measurement);

} // namespace crosstune
