// What the columns of a results file hold. In a JSON file, a row's named values are its columns.
#pragma once

#include "schema/enum_names.hpp"

namespace crosstune::inline schema {

enum class ColumnRole : std::uint8_t {
    /// In the unit that the file gives.
    time,
    time_ns,
    time_us,
    time_ms,
    time_s,
    /// The objective, with the end of it that is best.
    lowest,
    highest,
    parameter,
    /// One of the problem's sizes, named as the column is.
    size,
    problem,
    kernel,
    platform,
    backend,
    status,
    message,
    timestamp,
    samples,
    /// Of each row's time.
    unit,
    ignore,
};
inline std::vector<std::string> names_of_values(ColumnRole /*tag*/) {
    return {"time",      "time_ns",   "time_us", "time_ms", "time_s",   "lowest",  "highest",
            "parameter", "size",      "problem", "kernel",  "platform", "backend", "status",
            "message",   "timestamp", "samples", "unit",    "ignore"};
}

struct ColumnUse {
    std::string name;
    ColumnRole role = ColumnRole::parameter;
};

} // namespace crosstune::inline schema
