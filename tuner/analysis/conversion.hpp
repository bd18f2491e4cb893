// What a layout costs a program that keeps its arrays in row-major order.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

namespace crosstune::analysis {

/// The metric of a portable variant: the time to convert its inputs to their layouts and its
/// outputs back. It is 0 if all of them are row-major.
inline constexpr const char* conversion_metric = "conversion_ns";

/// The fewest calls whose savings repay one conversion; nothing if a call saves nothing.
inline std::optional<std::int64_t> calls_to_repay(double conversion_ns, double converted_ns,
                                                  double row_major_ns) {
    const double calls = std::ceil(conversion_ns / (row_major_ns - converted_ns));
    return row_major_ns > converted_ns && calls < 0x1p62
               ? std::optional(static_cast<std::int64_t>(calls))
               : std::nullopt;
}

} // namespace crosstune::analysis
