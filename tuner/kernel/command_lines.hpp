// A `command` kernel: any program, with the lines that build and run it.
#pragma once

#include "schema/reports/look_up.hpp"
#include "tuner/kernel/kernel.hpp"

#include <array>

namespace crosstune::inline kernel {

/// A program and its arguments, with placeholders. No shell reads them.
using CommandLine = std::vector<std::string>;

/// How a call's time is read from its output.
struct TimeReading {
    /// Its first group is the number.
    std::string pattern;
    /// What the number is multiplied by, to give nanoseconds or a rate for each second.
    double scale = 1;
    bool is_rate = false;
    /// What a rate counts. With none, the time is that of one unit of it.
    std::optional<expression::Expression> work;
};

struct OutputCheck {
    /// Must match. Its groups are numbers, held against `expected` or else the default variant's.
    std::string pattern;
    std::vector<double> expected;
    double rtol = 1e-6;
    double atol = 0;
    /// Runs after the program, in its folder, and must succeed.
    CommandLine command;
};

struct CommandLines {
    std::vector<CommandLine> build;
    CommandLine run;
    std::map<std::string, std::string> environment;
    /// With none, the time is the process's own.
    std::optional<TimeReading> time;
    OutputCheck check;
    /// For an application: the node's folder that it runs in a copy of, if it is not built, and the
    /// file that it reads as its standard input.
    std::string folder;
    std::string input;
};

/// The placeholders that the platform fills.
inline constexpr std::array platform_placeholders{"cxx", "flags", "cores"};

/// What a platform gives those placeholders.
struct PlatformWords {
    std::string cxx = "{cxx}";
    std::vector<std::string> flags{"{flags}"};
    Value cores = std::string("{cores}");
};

/// One line of a `command` kernel for these settings, without the arguments that come out empty.
CommandLine fill_line(const CommandLine& line, const Kernel& kernel, const Problem& problem,
                      const Settings& settings, const PlatformWords& platform);
FilledLines fill_lines(const Kernel& kernel, const Problem& problem, const Settings& settings,
                       const PlatformWords& platform);

/// Throws InputError if it is no ECMAScript regular expression.
std::size_t count_groups(const std::string& pattern);

/// The groups of the last line that matches.
std::optional<std::vector<std::string>> last_match(const std::string& pattern,
                                                   std::string_view output);

} // namespace crosstune::inline kernel
