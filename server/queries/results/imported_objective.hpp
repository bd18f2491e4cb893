// What an imported kernel's results are ranked by. It is kept in each row's context, so it goes
// with the last of them. All successful rows of a kernel have the same one.
#pragma once

#include "server/store/database/sqlite.hpp"
#include "tuner/exchange/exchange.hpp"

namespace crosstune::queries {

/// The metric that holds an imported row's objective, unless that is the time.
inline constexpr const char* objective_metric = "objective";

/// `time`, `lowest energy` or `highest GFLOP/s`.
std::string objective_text(const exchange::ResultObjective& objective);
/// The inverse; the empty text is the time too.
exchange::ResultObjective parse_objective(const std::string& text);

bool is_same_objective(const exchange::ResultObjective& a, const exchange::ResultObjective& b);

/// Nothing if no row of the kernel succeeded.
std::optional<exchange::ResultObjective> imported_objective(store::Connection& db,
                                                            std::int64_t kernel);

} // namespace crosstune::queries
