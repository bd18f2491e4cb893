#include "tuner/regions/output_lines.hpp"

#include "system/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace crosstune::regions {
namespace {

bool is_digit_at(std::string_view text, std::size_t at) {
    return at < text.size() && text[at] >= '0' && text[at] <= '9';
}

/// The number that starts at the front, which has a digit after any sign or point. Fortran writes
/// an exponent with a D.
PrintedNumber number_at_front(std::string_view text) {
    PrintedNumber number;
    std::size_t end = text[0] == '-' || text[0] == '+' ? 1 : 0;
    int decimals = 0;
    for (; is_digit_at(text, end) ||
           (!number.is_real && text.substr(end).starts_with('.') && is_digit_at(text, end + 1));
         ++end) {
        decimals += number.is_real ? 1 : 0;
        number.digits += text[end] != '.' && (number.digits > 0 || text[end] != '0') ? 1 : 0;
        number.is_real = number.is_real || text[end] == '.';
    }
    std::string plain(text.substr(0, end));
    double exponent = 0;
    if (end + 1 < text.size() && contains(std::string_view("eEdD"), text[end])) {
        std::size_t last = end + (text[end + 1] == '-' || text[end + 1] == '+' ? 2 : 1);
        const std::size_t first_digit = last;
        while (is_digit_at(text, last)) {
            ++last;
        }
        if (last > first_digit && last - first_digit <= 3) {
            const std::string power(text.substr(end + 1, last - end - 1));
            exponent = std::stod(power);
            plain += "e" + power;
            number.is_real = true;
            end = last;
        }
    }
    number.text = text.substr(0, end);
    number.value = std::strtod(plain.c_str(), nullptr);
    number.last_digit = std::pow(10.0, exponent - decimals);
    return number;
}

/// The unit at the front, if it is one of time or of a rate.
std::string_view timing_unit(std::string_view text) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t,;:)]=.|0123456789"));
    const std::string unit = lower_case(word);
    const bool is_timing =
        contains(std::array{"s", "ms", "us", "µs", "ns", "sec", "secs", "second", "seconds", "msec",
                            "usec", "min", "milliseconds", "microseconds", "nanoseconds", "cycles"},
                 unit) ||
        contains_any(unit, {"/s", "flops"});
    return is_timing ? word : "";
}

bool names_timing(std::string_view label) {
    return contains_any(lower_case(label),
                        {"time", "elapsed", "clock",     "took",       "duration", "second",  "(s)",
                         "(ms)", "(us)",    "[s]",       "[ms]",       "/s)",      "/s:",     "/s ",
                         "/sec", "flops",   "bandwidth", "throughput", "speedup",  "walltime"});
}

/// A coarse clock's times end in zeros.
bool is_short(const PrintedNumber& number) {
    const std::string_view digits =
        std::string_view(number.text).substr(0, number.text.find_first_of("eEdD"));
    const auto zeros = static_cast<int>(digits.size() - 1 - digits.find_last_not_of('0'));
    return number.digits - zeros < 5;
}

void add_line(std::string_view line, OutputLines& lines) {
    std::string shape;
    std::vector<std::pair<PrintedNumber, bool>> numbers;
    std::size_t label_start = 0;
    for (std::size_t at = 0; at < line.size();) {
        const std::size_t after_sign = at + (line[at] == '-' || line[at] == '+' ? 1 : 0);
        if (!is_digit_at(line, after_sign + (line.substr(after_sign).starts_with('.') ? 1 : 0))) {
            shape +=
                line[at] == ' ' || line[at] == '\t' || line[at] == '\r' ? "" : line.substr(at, 1);
            ++at;
            continue;
        }
        PrintedNumber number = number_at_front(line.substr(at));
        number.line = line;
        const std::size_t end = at + number.text.size();
        const std::size_t next = std::min(line.find_first_not_of(" (", end), line.size());
        const std::string_view unit = timing_unit(line.substr(next));
        const bool is_clock = (line.substr(end).starts_with(':') && is_digit_at(line, end + 1)) ||
                              (at >= 2 && line[at - 1] == ':' && is_digit_at(line, at - 2));
        // A timing with many digits shows itself by differing between default runs. Words are a
        // guess, which "the energy at the final time" would mislead.
        numbers.emplace_back(
            number, is_clock || (is_short(number) &&
                                 (!unit.empty() ||
                                  names_timing(line.substr(label_start, at - label_start)))));
        shape += '\0';
        label_start = at = unit.empty() ? end : next + unit.size();
    }
    if (shape.empty()) {
        return;
    }
    // A line's own zero bytes must not pass for numbers.
    Lines& alike = lines[shape + std::to_string(numbers.size())];
    alike.first = alike.count++ == 0 ? line.substr(line.find_first_not_of(" \t")) : alike.first;
    alike.columns.resize(numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        alike.columns[i].numbers.push_back(numbers[i].first);
        alike.columns[i].is_left_out |= numbers[i].second;
    }
}

} // namespace

OutputLines read_lines(std::string_view text) {
    OutputLines lines;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find('\n'), text.size());
        add_line(text.substr(0, end), lines);
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    for (auto& [shape, alike] : lines) {
        for (Column& column : alike.columns) {
            std::ranges::sort(column.numbers, {}, [](const PrintedNumber& number) {
                return std::pair(number.value, number.text);
            });
        }
    }
    return lines;
}

} // namespace crosstune::regions
