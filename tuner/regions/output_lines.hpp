// A program's text, as lines that differ only in their numbers.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace crosstune::regions {

struct PrintedNumber {
    std::string_view text;
    std::string_view line;
    double value = 0;
    /// It has a point or an exponent.
    bool is_real = false;
    int digits = 0;
    /// What one more in its last place would add.
    double last_digit = 1;
};

/// The numbers at one place of such lines, in rising order.
struct Column {
    std::vector<PrintedNumber> numbers;
    /// At first, those that the words around them call a time, a rate or a date.
    bool is_left_out = false;
};

struct Lines {
    std::string_view first;
    std::size_t count = 0;
    std::vector<Column> columns;
    bool is_steady = true;
};

/// By the line without its numbers, spaces and units of time. They refer to the text.
using OutputLines = std::map<std::string, Lines>;
OutputLines read_lines(std::string_view text);

} // namespace crosstune::regions
