// Summaries in the database.
#pragma once

#include "server/queries/settings_files/problem_summary.hpp"

namespace crosstune::queries {

/// Of a whole problem. Series that have gone since are left out.
void store_summary(store::Connection& db, std::int64_t kernel, const ProblemSummary& summary);

void for_each_stored_summary(store::Connection& db, std::int64_t kernel,
                             const std::function<void(ProblemSummary)>& visit);

} // namespace crosstune::queries
