// Points in time, as milliseconds since the Unix epoch and as ISO 8601 text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace crosstune::inline system {

std::int64_t now_ms();

/// Reads `2024-07-10`, alone or with `07:36[:36][.25]` after a `T` or a space. The time is in UTC
/// unless a zone follows it. Nothing for any other text, or for a day that does not exist.
std::optional<std::int64_t> parse_timestamp(std::string_view text);

/// `2024-07-10T07:36:36Z`
std::string timestamp_text(std::int64_t time_ms);

/// `2024-07-10T07:36:36.250+00:00`, which Python's `fromisoformat` reads in every version.
std::string exact_timestamp_text(std::int64_t time_ms, std::string_view utc_suffix = "+00:00");

} // namespace crosstune::inline system
