#include "clients/cli/drafts/draft.hpp"
#include "tuner/kernel/source_text.hpp"

#include <set>

namespace crosstune::cli {
namespace {

using Directive = std::vector<std::string>;

/// Each without its `#`.
std::vector<Directive> directives_of(const std::string& text) {
    std::vector<Directive> directives;
    bool inside = false;
    for (const std::string& token : tokens_of(text)) {
        if (inside && token != "\n") {
            directives.back().push_back(token);
        } else if ((inside = token == "#")) {
            directives.emplace_back();
        }
    }
    std::erase_if(directives, [](const Directive& words) { return words.size() < 2; });
    return directives;
}

/// The compiler, a standard header or a library defines such names.
bool is_foreign(const std::string& macro) {
    return !is_identifier(macro) || macro.starts_with('_') || macro.starts_with("M_") ||
           macro.starts_with("cl_") || macro.starts_with("CL_") ||
           contains_any(macro, {"VERSION", "FLT_", "DBL_", "INT_M", "INT32_M"}) ||
           contains(std::array{"defined", "true", "false", "TRUE", "FALSE", "NULL", "WIN32",
                               "kernel_tuner", "and", "or", "not", "EXIT_WAIVED", "STRCASECMP",
                               "STRNCASECMP", "STRCPY", "SSCANF", "SPRINTF", "NOMINMAX"},
                    macro);
}

/// The `#define` lines that follow the directive at `start`, if it leaves their names to others:
/// as `#ifndef TILE` does, with all that it defines at once.
std::vector<Directive> defaults_under(const std::vector<Directive>& directives, std::size_t start) {
    const Directive& opening = directives[start];
    std::vector<Directive> defined;
    bool is_left_open = contains(opening, "kernel_tuner");
    for (std::size_t i = start + 1; i < directives.size() && directives[i][0] == "define"; ++i) {
        // An include guard has no value.
        if (directives[i].size() > 2) {
            defined.push_back(directives[i]);
            is_left_open = is_left_open || contains(opening, directives[i][1]);
        }
    }
    const bool is_negation = opening[0] == "ifndef" || (opening[0] == "if" && opening[1] == "!");
    return is_negation && is_left_open ? defined : std::vector<Directive>{};
}

/// Whether the macro is only ever tested for and defined, as an include guard is.
bool is_guard(const std::string& macro, const std::vector<std::string>& tokens) {
    for (std::size_t i = 2; i < tokens.size(); ++i) {
        if (tokens[i] == macro && tokens[i - 2] != "defined" &&
            !contains(std::array{"ifndef", "define", "defined", "ifdef"}, tokens[i - 1])) {
            return false;
        }
    }
    return !macro.starts_with("block_size_");
}

/// Returns the names of all that the text defines.
std::set<std::string> read_defaults(const std::string& text,
                                    const std::vector<Directive>& directives, Draft& draft) {
    const std::vector<std::string> tokens = tokens_of(text);
    std::set<std::string> defined;
    for (std::size_t i = 0; i < directives.size(); ++i) {
        for (const Directive& words : defaults_under(directives, i)) {
            const std::string value = join({words.begin() + 2, words.end()}, "");
            const auto number =
                parse_integer(words[2] == "(" ? value.substr(1, value.size() - 2) : value);
            if (number && *number != 0 && value[words[2] == "(" ? 1 : 0] == '0') {
                continue; // It is octal.
            }
            // One that is worked out from others follows them, unless they would hide it.
            const bool is_plain =
                is_identifier(value) || (words[2] != "(" && !contains(directives[i], words[1]));
            if (!is_foreign(words[1]) && !defined.contains(words[1]) && (number || is_plain) &&
                !(contains(directives[i], words[1]) && is_guard(words[1], tokens))) {
                draft.add_parameter(
                    words[1], "[" + (number ? std::to_string(*number) : json_string(value)) + "]");
            }
        }
        if (directives[i][0] == "define") {
            defined.insert(directives[i][1]);
        }
    }
    return defined;
}

} // namespace

void read_enclosing_macros(const std::string& text, const std::vector<std::string>& words,
                           Draft& draft) {
    const std::vector<std::string> tokens = tokens_of(text);
    // For each open `#if`, the macro that makes this branch count, if one does, and its value.
    using Condition = std::pair<std::string, std::optional<std::int64_t>>;
    std::vector<Condition> open;
    std::vector<Condition> enclosing;
    for (std::size_t i = 0; i + 5 < tokens.size(); ++i) {
        const std::string directive = tokens[i] == "#" ? tokens[i + 1] : "";
        if (directive == "if" && tokens[i + 3] == "=") {
            open.emplace_back(tokens[i + 2], parse_integer(tokens[i + 5]));
        } else if (directive == "if" && tokens[i + 2] == "defined") {
            open.emplace_back(tokens[i + (tokens[i + 3] == "(" ? 4 : 3)], std::nullopt);
        } else if (directive.starts_with("if")) {
            open.emplace_back(directive == "ifdef" ? tokens[i + 2] : "", std::nullopt);
        } else if (directive.starts_with("el") && !open.empty()) {
            open.back() = {};
        } else if (directive == "endif" && !open.empty()) {
            open.pop_back();
        } else if (contains(words, tokens[i])) {
            enclosing = open;
        }
    }
    for (const Condition& condition : enclosing) {
        if (condition.second) {
            std::erase_if(draft.parameters, [&](const auto& parameter) {
                return parameter.first == condition.first;
            });
        }
        if (!is_foreign(condition.first)) {
            draft.add_parameter(condition.first,
                                "[" + std::to_string(condition.second.value_or(1)) + "]");
        }
    }
}

void read_macros(const std::string& text, Draft& draft) {
    const std::vector<Directive> directives = directives_of(text);
    const std::set<std::string> defined = read_defaults(text, directives, draft);
    // Each that an `#if` tests, with the numbers that it is compared to.
    std::map<std::string, std::vector<std::string>> tested;
    for (const Directive& words : directives) {
        const auto at = [&](std::size_t i) { return i < words.size() ? words[i] : ""; };
        for (std::size_t i = 1; (words[0] == "if" || words[0] == "elif") && i < words.size(); ++i) {
            if (is_foreign(words[i]) || defined.contains(words[i]) || at(i - 1) == "defined" ||
                at(i - 2) == "defined" || at(i + 1) == "(" || contains(words, "__has_include")) {
                continue;
            }
            if (contains(std::array{"*", "/", "%", "+", "-", "<", ">"}, at(i + 1)) ||
                contains(std::array{"*", "/", "%", "+", "-", "<", ">"}, at(i - 1))) {
                draft.add_parameter(words[i], usual_values(words[i]));
            }
            std::vector<std::string>& numbers = tested[words[i]];
            if (const auto number = parse_integer(at(i + 3));
                at(i + 1) == "=" && number && !contains(numbers, std::to_string(*number))) {
                numbers.push_back(std::to_string(*number));
            }
        }
    }
    for (auto& [macro, numbers] : tested) {
        const bool is_size =
            numbers.empty() && usual_values(macro) != "[1]" && !macro.starts_with("use");
        // With one number or none, it is a switch.
        for (const char* other : {"0", "1"}) {
            if (numbers.size() < 2 && !contains(numbers, other)) {
                numbers.emplace_back(other);
            }
        }
        draft.add_parameter(macro, is_size ? usual_values(macro) : "[" + join(numbers) + "]");
    }
}

} // namespace crosstune::cli
