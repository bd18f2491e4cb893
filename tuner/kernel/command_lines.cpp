#include "tuner/kernel/command_lines.hpp"

#include <regex>

namespace crosstune::inline kernel {
namespace {

/// The matcher recurses for each character.
constexpr std::size_t longest_line = 2000;

} // namespace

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
