// What an imported kernel's results are ranked by. It is kept in each row's context, so it goes
// with the last of them. All successful rows of a kernel have the same one.
#pragma once

#include "server/store/database/sqlite.hpp"
#include "tuner/exchange/exchange.hpp"

namespace crosstune {

/// The metric that holds an imported row's objective, unless that is the time.
inline constexpr const char* objective_metric = "objective";

/// `time`, `lowest energy` or `highest GFLOP/s`.
std::string to_text(const ResultObjective& objective);
/// The inverse; the empty text is the time too.
ResultObjective parse_objective(const std::string& text);

bool is_same_objective(const ResultObjective& a, const ResultObjective& b);

/// Nothing if no row of the kernel succeeded.
std::optional<ResultObjective> imported_objective(Connection& db, std::int64_t kernel);

} // namespace crosstune
