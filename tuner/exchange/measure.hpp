// What a column's heading says about the figures below it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosstune::exchange {

enum class Better : std::uint8_t { higher, lower };

using Words = std::vector<std::string>;

/// In lower case, with `per` for a slash. `TotalDuration` has two.
Words words_of(std::string_view heading);

/// `choices` has spaces between them.
bool is_one_of(std::string_view word, std::string_view choices);
bool has_any(const Words& words, std::string_view choices);

/// From words and units such as `time`, `ms`, `GFLOPS` and `GB/s`.
std::optional<Better> better_by_heading(std::string_view heading);

/// Whether the figures are shares of a baseline already, as in `app eff`.
bool is_efficiency_heading(std::string_view heading);

/// Whether it heads performance figures, even if it does not say which way is better.
bool is_measure_heading(std::string_view heading);

bool is_peak_heading(std::string_view heading);

} // namespace crosstune::exchange
