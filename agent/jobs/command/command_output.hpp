// What a `command` kernel's output says.
#pragma once

#include "tuner/kernel/command_lines.hpp"
#include "tuner/statistics/default_answer.hpp"

namespace crosstune::jobs {

/// The output lacks what the manifest looks for, or holds the wrong numbers.
struct WrongOutput : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The numbers in the pattern's groups. Throws WrongOutput.
std::vector<double> checked_numbers(const OutputCheck& check, const std::string& output);

/// Throws WrongOutput.
void compare_numbers(const OutputCheck& check, const std::vector<double>& got,
                     const std::vector<double>& expected);

/// Nothing if they agree.
std::optional<statistics::Difference> difference_of(const OutputCheck& check,
                                                    const std::vector<double>& got,
                                                    const std::vector<double>& expected);

/// `work` is what a rate counts in one call. Throws WrongOutput.
double stated_time_ns(const TimeReading& reading, double work, const std::string& output);

} // namespace crosstune::jobs
