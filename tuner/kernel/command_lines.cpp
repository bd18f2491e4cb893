#include "tuner/kernel/command_lines.hpp"

#include "tuner/kernel/placeholders.hpp"

#include <regex>

namespace crosstune::inline kernel {
namespace {

/// The matcher recurses for each character.
constexpr std::size_t longest_line = 2000;

Settings placeholder_values(const Kernel& kernel, const Problem& problem, const Settings& settings,
                            const PlatformWords& platform) {
    Settings values = named_values(kernel, problem, settings);
    values.emplace("cxx", platform.cxx);
    values.emplace("flags", join(platform.flags, " "));
    values.emplace("cores", platform.cores);
    return values;
}

} // namespace

CommandLine fill_line(const CommandLine& line, const Kernel& kernel, const Problem& problem,
                      const Settings& settings, const PlatformWords& platform) {
    const Settings values = placeholder_values(kernel, problem, settings, platform);
    CommandLine words;
    for (const std::string& word : line) {
        if (word == "{flags}" && !settings.contains("flags")) {
            words.insert(words.end(), platform.flags.begin(), platform.flags.end());
        } else if (std::string text = fill_placeholders(word, values); !text.empty()) {
            words.push_back(std::move(text));
        }
    }
    return words;
}

FilledLines fill_lines(const Kernel& kernel, const Problem& problem, const Settings& settings,
                       const PlatformWords& platform) {
    FilledLines lines{.environment = {{"OMP_NUM_THREADS", to_text(platform.cores)}},
                      .run = fill_line(kernel.command->run, kernel, problem, settings, platform)};
    if (is_application(kernel)) {
        lines.environment.clear(); // Its default is what it does when it is left to itself.
    }
    for (const auto& [name, value] : kernel.command->environment) {
        lines.environment[name] =
            fill_placeholders(value, placeholder_values(kernel, problem, settings, platform));
    }
    for (const CommandLine& line : kernel.command->build) {
        lines.build.push_back(fill_line(line, kernel, problem, settings, platform));
    }
    return lines;
}

std::size_t count_groups(const std::string& pattern) {
    try {
        return std::regex(pattern).mark_count();
    } catch (const std::regex_error& error) {
        throw InputError(std::string("not a regular expression: ") + error.what());
    }
}

std::optional<std::vector<std::string>> last_match(const std::string& pattern,
                                                   std::string_view output) {
    const std::regex expression(pattern);
    std::vector<std::string> lines = split(output, '\n');
    for (; !lines.empty(); lines.pop_back()) {
        std::string& line = lines.back();
        line.resize(std::min(line.size() - (line.ends_with('\r') ? 1 : 0), longest_line));
        if (std::smatch match; std::regex_search(line, match, expression)) {
            return std::vector<std::string>(match.begin() + 1, match.end());
        }
    }
    return std::nullopt;
}

} // namespace crosstune::inline kernel
