#include "agent/jobs/command/command_output.hpp"

#include "system/processes/process.hpp"
#include "tuner/statistics/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune::jobs {
namespace {

std::vector<std::string> groups_in(const std::string& output, const std::string& pattern) {
    auto groups = last_match(pattern, output);
    if (!groups) {
        throw WrongOutput(
            fmt::format("no line of the output matches \"{}\"\n{}", pattern, last_words(output)));
    }
    return *groups;
}

double number_in(std::string text) {
    // As Fortran writes a double's exponent.
    std::ranges::replace(text, 'D', 'E');
    const auto number = parse_real(text.starts_with('+') ? text.substr(1) : text);
    if (!number || !std::isfinite(*number)) {
        throw WrongOutput(fmt::format(R"(the output has "{}" where a number should be)", text));
    }
    return *number;
}

} // namespace

std::vector<double> checked_numbers(const OutputCheck& check, const std::string& output) {
    std::vector<double> numbers;
    if (!check.pattern.empty()) {
        std::ranges::transform(groups_in(output, check.pattern), std::back_inserter(numbers),
                               number_in);
    }
    return numbers;
}

void compare_numbers(const OutputCheck& check, const std::vector<double>& got,
                     const std::vector<double>& expected) {
    for (std::size_t i = 0; i < got.size(); ++i) {
        if (std::abs(got[i] - expected[i]) > check.atol + check.rtol * std::abs(expected[i])) {
            throw WrongOutput(fmt::format("the output has {}; expected {}", got[i], expected[i]));
        }
    }
}

std::optional<statistics::Difference> difference_of(const OutputCheck& check,
                                                    const std::vector<double>& got,
                                                    const std::vector<double>& expected) {
    statistics::Difference difference{.array = "the output", .is_incomplete = true};
    for (std::size_t i = 0; i < got.size(); ++i) {
        const double apart = got[i] - expected[i];
        const double relative = expected[i] == 0 ? apart : apart / std::abs(expected[i]);
        difference.sums.push_back(relative);
        if (std::abs(apart) > check.atol + check.rtol * std::abs(expected[i])) {
            ++difference.other_values;
            difference.is_incomplete = difference.is_incomplete && got[i] == 0;
            difference.rtol_needed =
                std::max(difference.rtol_needed, expected[i] == 0 ? 1 : std::abs(relative));
        }
    }
    difference.is_close = check.rtol == OutputCheck{}.rtol &&
                          difference.rtol_needed <= statistics::rounding_margin * check.rtol;
    return difference.other_values > 0 ? std::optional(difference) : std::nullopt;
}

double stated_time_ns(const TimeReading& reading, double work, const std::string& output) {
    const double number = number_in(groups_in(output, reading.pattern).front());
    const double time_ns =
        reading.is_rate ? 1e9 * work / (number * reading.scale) : number * reading.scale;
    if (!statistics::is_valid_time(time_ns)) {
        throw WrongOutput(fmt::format("the output's {} is {}, and must be above 0",
                                      reading.is_rate ? "rate" : "time", number));
    }
    return time_ns;
}

} // namespace crosstune::jobs
