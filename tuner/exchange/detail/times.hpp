// Time units and timestamps, as results files spell them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace crosstune::exchange {

struct TimeUnit {
    std::string_view symbol;
    double ns = 1;
};

constexpr TimeUnit nanoseconds{"ns", 1};
constexpr TimeUnit microseconds{"us", 1e3};
constexpr TimeUnit milliseconds{"ms", 1e6};
constexpr TimeUnit seconds{"s", 1e9};

/// Takes symbols and names, in any letter case.
std::optional<TimeUnit> parse_time_unit(std::string_view text);

/// Milliseconds since the Unix epoch, from ISO 8601 with a `T` or a space; UTC if no zone is given.
std::optional<std::int64_t> parse_timestamp(std::string_view text);

/// `2024-07-10T07:36:36.250+00:00`, which Python's `fromisoformat` reads in every version.
std::string exact_timestamp_text(std::int64_t time_ms);

} // namespace crosstune::exchange
