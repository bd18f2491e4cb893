// Which of two repeated results is the later.
#pragma once

#include <compare>
#include <optional>
#include <string_view>

namespace crosstune::analysis {

/// Reads `2024-01-31`, `31.01.2024`, `31/01/2024` and `01/31/2024`, each with an optional time on
/// the 24-hour clock. Nothing if either is not such a date, or if the order depends on whether
/// the day or the month comes first.
std::optional<std::strong_ordering> compare_dates(std::string_view a, std::string_view b);

} // namespace crosstune::analysis
