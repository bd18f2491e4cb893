// What the user says of a file's columns, which outranks what their names and values suggest.
#pragma once

#include "schema/columns.hpp"
#include "tuner/exchange/detail/time_units.hpp"

namespace crosstune::exchange {

using ColumnChoices = std::vector<ColumnUse>;

/// From `HEADING=ROLE,HEADING=ROLE`. A heading may hold commas. Throws InputError.
ColumnChoices parse_column_choices(std::string_view text);

bool is_time(ColumnRole role);
bool is_objective(ColumnRole role);

/// Nothing unless the role names a unit.
std::optional<TimeUnit> unit_of(ColumnRole role);
ColumnRole role_of(TimeUnit unit);

/// `--column HEADING=ROLE`, for a message. It can be pasted into a shell.
std::string column_option(const std::string& heading, std::string_view role);

/// `"a", "b" or "c"`
std::string quoted_choices(const std::vector<std::string>& headings);

/// What to ask about a time whose unit is not stated.
std::string unit_question(const std::string& heading);

/// What to ask about an objective whose name does not say which end is best.
std::string direction_question(const std::string& heading);

} // namespace crosstune::exchange
