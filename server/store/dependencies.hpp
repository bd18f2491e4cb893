// What a series' measurements depend on, and which of them are outdated; see
// schema/dependencies.hpp.
#pragma once

#include "schema/measurement.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::store {

RunContext load_dependencies(Connection& db, std::int64_t series);

/// Call it before the measurements are stored. If they depend on something else than the series'
/// others, whichever are the older become outdated. `at_ms` is their age; by default their date.
void note_dependencies(Connection& db, std::int64_t series,
                       const std::vector<Measurement>& measurements, bool is_round,
                       const RunContext& context, std::optional<std::int64_t> at_ms = {});

} // namespace crosstune::store
