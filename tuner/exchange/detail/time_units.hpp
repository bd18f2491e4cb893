// Time units, as results files spell them.
#pragma once

#include <optional>
#include <string_view>

namespace crosstune::exchange {

/// A unit's symbol, and its length.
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

} // namespace crosstune::exchange
