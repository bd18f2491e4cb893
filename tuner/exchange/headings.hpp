// What a column's name suggests that it holds. `csv_columns` weighs that against its values.
#pragma once

#include "schema/columns.hpp"
#include "tuner/exchange/detail/time_units.hpp"

namespace crosstune::exchange {

/// A name such as `time_ms`, `Kernel time (us)`, `median_ms` or `TotalDuration`.
struct TimeHeading {
    std::optional<TimeUnit> unit;
    /// Its words without the unit and the statistic. Equal for two statistics of one time.
    std::string selection;
    /// The order of preference: none stated, the median, the mean, the minimum.
    int statistic = 0;
    /// `elapsed`, `total` and the like may count the whole trial, or the whole search.
    bool may_be_clock = false;
};

/// Nothing for any other time, such as that of compiling, and for a spread such as `time_std`.
std::optional<TimeHeading> time_heading(std::string_view heading);

enum class Suggestion : std::uint8_t {
    nothing,
    /// The heading has one meaning, which is its `role`.
    certain,
    /// These have the `role` if their values suit it and no column has it for certain.
    possible,
    /// A node's name, which stands for the platform where nothing else does.
    host,
    time,
    /// What a search optimised, under a name that does not say what that is.
    objective,
    measured,
};

struct Heading {
    Suggestion suggestion = Suggestion::nothing;
    ColumnRole role = ColumnRole::parameter;
    /// Without a mark such as `param:`.
    std::string name;
    /// The tuner that wrote it marks every parameter, so unmarked columns are none.
    bool is_from_tuner = false;
};

/// Before a heading, these say what the column is, whatever its name.
constexpr std::string_view parameter_mark = "param:";
constexpr std::string_view lowest_mark = "lowest:";
constexpr std::string_view highest_mark = "highest:";

/// An export gives the unit of the file that each row first came from under this heading.
constexpr std::string_view source_unit_heading = "source_unit";

Heading read_heading(std::string_view text);

} // namespace crosstune::exchange
