#include "clients/cli/views/settings_formats.hpp"

#include "clients/cli/output/terminal.hpp"
#include "tuner/kernel/placeholders.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

bool is_special_variable(const std::string& name, SettingsFormat format) {
    if (format == SettingsFormat::cmake) {
        return name.starts_with("CMAKE_");
    }
    const std::array starts{"LD_", "BASH", "PYTHON", "PERL5", "CROSSTUNE_"};
    const std::array names{"PATH", "path",  "CDPATH",         "HOME",   "IFS",
                           "ENV",  "SHELL", "SHELLOPTS",      "PS0",    "PS1",
                           "PS2",  "PS4",   "PROMPT_COMMAND", "ZDOTDIR"};
    return format == SettingsFormat::env &&
           (contains(names, name) || std::ranges::any_of(starts, [&](const char* start) {
                return name.starts_with(start);
            }));
}

std::string cmake_argument(const std::string& text) {
    std::string quoted = "\"";
    for (const char c : text) {
        quoted += contains(std::string_view("\\\"$@"), c) ? std::string{'\\', c} : std::string{c};
    }
    return quoted + '"';
}

std::string assignment(const std::string& name, const std::string& value, SettingsFormat format) {
    if (!is_identifier(name)) {
        throw InputError(fmt::format(R"("{}" cannot be a variable's name; use --json)", name));
    }
    if (is_special_variable(name, format)) {
        throw InputError(fmt::format("setting {} would change how the rest of the script runs; "
                                     "rename it with --prefix",
                                     name));
    }
    if (contains(value, '\0') || (format == SettingsFormat::defines && contains(value, '\n'))) {
        throw InputError(fmt::format("the value of {} is not one line of text; use --json", name));
    }
    // Shells evaluate what is assigned to an integer variable, quoted or not, subscripts included.
    if (format == SettingsFormat::env && contains(value, '[') &&
        value.find_first_of("$`") != std::string::npos) {
        throw InputError(fmt::format("a shell might evaluate the value of {}; use --json", name));
    }
    switch (format) {
    case SettingsFormat::env: return fmt::format("export {}={}", name, shell_word(value));
    case SettingsFormat::defines: return shell_word(fmt::format("-D{}={}", name, value));
    default: return fmt::format("set({} {})", name, cmake_argument(value));
    }
}

} // namespace

std::string settings_text(const LookUpReport& best, SettingsFormat format,
                          const std::string& prefix) {
    // As macros, `threads` and its like would rewrite the portable library's own headers.
    const bool only_macros = format == SettingsFormat::defines && prefix.empty();
    std::vector<std::string> parts;
    for (const auto& [name, value] : best.settings) {
        if (!only_macros || !contains(best.library_settings, name)) {
            parts.push_back(assignment(prefix + name, macro_text(value), format));
        }
    }
    if (only_macros && !best.library_settings.empty()) {
        note(join(best.library_settings) + " are not macros, and are given only with a --prefix");
    }
    // A script sees nothing else, and must be able to tell a fall-back from a best.
    if (const std::string match = to_text(best.match); format != SettingsFormat::defines) {
        parts.push_back(format == SettingsFormat::env
                            ? "export CROSSTUNE_MATCH=" + match
                            : fmt::format(R"(set(CROSSTUNE_MATCH "{}"))", match));
    }
    return join(parts, format == SettingsFormat::defines ? " " : "\n") + "\n";
}

} // namespace crosstune::cli
