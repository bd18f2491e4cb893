#include "tuner/kernel/source_text.hpp"

#include "system/text.hpp"

#include <algorithm>
#include <cctype>

namespace crosstune::inline kernel {
namespace {

/// The length of the string or character literal that `text` starts with, or 1 if it starts none.
std::size_t literal_length(std::string_view text) {
    if (text[0] == '"' || text[0] == '\'') {
        for (std::size_t i = 1; i < text.size() && text[i] != '\n'; i += text[i] == '\\' ? 2 : 1) {
            if (text[i] == text[0]) {
                return i + 1;
            }
        }
    }
    return 1;
}

/// Trimmed, without comments.
std::vector<std::string> code_lines(std::string_view source) {
    std::string code;
    source.remove_prefix(source.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    while (!source.empty()) {
        const std::size_t length = length_of_comment_or_literal(source);
        if (source.starts_with("/*")) {
            code += ' ';
        } else if (!source.starts_with("//")) {
            code += source.substr(0, length);
        }
        source.remove_prefix(std::min(length, source.size()));
    }
    std::vector<std::string> lines = split(code, '\n');
    std::ranges::transform(lines, lines.begin(), trim);
    return lines;
}

std::optional<Include> parse_include(const std::string& line) {
    constexpr std::string_view word = "include";
    const std::string directive = line.starts_with('#') ? trim(line.substr(1)) : "";
    const std::string name = directive.starts_with(word) ? trim(directive.substr(word.size())) : "";
    const bool quoted = name.starts_with('"');
    const std::size_t end = name.find(quoted ? '"' : '>', 1);
    if ((!quoted && !name.starts_with('<')) || end == std::string::npos) {
        return std::nullopt;
    }
    return Include{.name = name.substr(1, end - 1), .quoted = quoted};
}

} // namespace

std::size_t length_of_comment_or_literal(std::string_view text) {
    return text.starts_with("//")   ? std::min(text.find('\n'), text.size())
           : text.starts_with("/*") ? std::min(text.find("*/", 2), text.size()) + 2
                                    : literal_length(text);
}

std::vector<Include> includes_of(std::string_view source) {
    std::vector<Include> includes;
    bool leading = true;
    for (const std::string& line : code_lines(source)) {
        if (const auto include = parse_include(line)) {
            includes.push_back({include->name, include->quoted, leading});
        } else if (!line.empty()) {
            leading = false;
        }
    }
    return includes;
}

bool mentions(std::string_view source, std::string_view identifier) {
    for (std::string line : code_lines(source)) {
        if (!parse_include(line)) {
            std::ranges::replace_if(
                line, [](unsigned char c) { return !std::isalnum(c) && c != '_'; }, ' ');
            if (contains(split(line, ' '), identifier)) {
                return true;
            }
        }
    }
    return false;
}

std::vector<std::string> tokens_of(std::string_view source) {
    const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    std::vector<std::string> tokens;
    bool in_directive = false;
    for (const std::string& line : code_lines(source)) {
        in_directive = in_directive || line.starts_with('#');
        for (std::string_view rest = line; !rest.empty();) {
            const std::size_t length = in_word(rest[0])
                                           ? std::ranges::find_if_not(rest, in_word) - rest.begin()
                                           : literal_length(rest);
            if (rest[0] != '\\' && std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
                tokens.emplace_back(rest.substr(0, length));
            }
            rest.remove_prefix(length);
        }
        if (in_directive && !line.ends_with('\\')) {
            tokens.emplace_back("\n");
            in_directive = false;
        }
    }
    return tokens;
}

bool is_template_parameter(std::string_view source, std::string_view identifier) {
    constexpr std::string_view word = "template";
    const std::string code = join(code_lines(source), " ");
    for (auto at = code.find(word); at != std::string::npos; at = code.find(word, at + 1)) {
        const std::string list =
            trim(code.substr(at + word.size(), code.find('>', at) - at - word.size()));
        for (const std::string& item : split(list.starts_with('<') ? list.substr(1) : "", ',')) {
            const std::vector<std::string> words = split(trim(item.substr(0, item.find('='))), ' ');
            if (words.size() > 1 && words.back() == identifier) {
                return true;
            }
        }
    }
    return false;
}

} // namespace crosstune::inline kernel
