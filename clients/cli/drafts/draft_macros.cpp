#include "clients/cli/drafts/draft.hpp"
#include "tuner/kernel/source_text.hpp"

#include <algorithm>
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

} // namespace

void read_macros(const std::string& text, Draft& draft) {
    const std::vector<Directive> directives = directives_of(text);
    std::set<std::string> defined;
    std::map<std::string, std::string> guarded;
    // What stands under `#ifndef X` is left to others if the lines that follow it define X.
    for (std::size_t i = 0; i < directives.size(); ++i) {
        const Directive& words = directives[i];
        std::size_t start = i;
        while (start > 0 && directives[start][0] == "define") {
            --start;
        }
        const Directive& opening = directives[start];
        const auto is_defined_here = [&](const Directive& one) {
            return one[0] == "define" && one.size() > 2 && contains(opening, one[1]);
        };
        auto end = directives.begin() + static_cast<std::ptrdiff_t>(i);
        end = std::find_if(end, directives.end(),
                           [](const Directive& one) { return one[0] != "define"; });
        const bool is_left_open =
            (opening[0] == "ifndef" || (opening[0] == "if" && opening[1] == "!")) &&
            (contains(opening, "kernel_tuner") ||
             std::any_of(directives.begin() + static_cast<std::ptrdiff_t>(start), end,
                         is_defined_here));
        if (words[0] != "define") {
            continue;
        }
        // With several under one guard, all must be given, or none.
        const std::string value = join({words.begin() + 2, words.end()}, "");
        const std::string bare = value.starts_with('(') && value.ends_with(')')
                                     ? value.substr(1, value.size() - 2)
                                     : value;
        if (is_left_open && !is_foreign(words[1]) && !defined.contains(words[1]) &&
            (parse_integer(bare) || is_identifier(bare) || !contains(opening, words[1])) &&
            !value.empty() && (words[2] != "(" || parse_integer(bare))) {
            const auto number = parse_integer(bare);
            draft.add_parameter(words[1],
                                "[" +
                                    (number ? std::to_string(*number)
                                            : json_string(is_identifier(bare) ? bare : value)) +
                                    "]");
        }
        defined.insert(words[1]);
    }
    for (const Directive& words : directives) {
        for (std::size_t i = 1; (words[0] == "if" || words[0] == "elif") && i < words.size(); ++i) {
            const bool is_asked_for =
                words[i - 1] == "defined" || (i > 1 && words[i - 2] == "defined");
            const bool is_call = i + 1 < words.size() && words[i + 1] == "(";
            if (!is_foreign(words[i]) && !defined.contains(words[i]) && !is_asked_for && !is_call &&
                words[1] != "__has_include") {
                const bool is_compared =
                    i + 3 < words.size() && words[i + 1] == "=" && parse_integer(words[i + 3]);
                std::string& values = guarded[words[i]];
                const std::string value = is_compared ? words[i + 3] : "1";
                values += contains(split(values, ' '), value) || value == "0" ? "" : " " + value;
            }
        }
    }
    for (const auto& [macro, values] : guarded) {
        const bool is_size = usual_values(macro) != "[1]" && !macro.starts_with("use");
        draft.add_parameter(macro,
                            is_size ? usual_values(macro) : "[0" + join(split(values, ' ')) + "]");
    }
}

} // namespace crosstune::cli
