// Numbers as spreadsheets in any country write them.
#pragma once

#include <optional>
#include <string_view>

namespace crosstune::exchange {

/// A cell's value under each decimal mark, the other mark then being one that groups digits.
/// `1,234` has two values, `1,5` and `1,234.5` have one, and text has none.
struct NumberReadings {
    std::optional<double> with_point;
    std::optional<double> with_comma;
};

/// Spaces and apostrophes may group digits too. Values are finite.
NumberReadings read_number(std::string_view cell);

} // namespace crosstune::exchange
