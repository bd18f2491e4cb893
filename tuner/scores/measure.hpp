// What a column's heading says about the figures below it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace crosstune {

enum class Better : std::uint8_t { higher, lower };

/// From words and units such as `time`, `ms`, `GFLOPS` and `GB/s`.
std::optional<Better> better_by_heading(std::string_view heading);

/// Whether the figures are shares of a baseline already, as in `app eff`.
bool is_efficiency_heading(std::string_view heading);

/// Whether it heads performance figures, even if it does not say which way is better.
bool is_measure_heading(std::string_view heading);

bool is_peak_heading(std::string_view heading);

} // namespace crosstune
