#include "clients/cli/options/command.hpp"
#include "clients/cli/output/terminal.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

namespace crosstune::cli {
namespace {

/// None for a positional argument.
std::vector<std::string> flags_of(const Option& option) {
    return option.name.starts_with('-') ? split(option.name, ',') : std::vector<std::string>{};
}

/// The values that an option takes, with spaces between.
std::string choices_of(const Option& option) {
    const std::vector<std::string> words =
        option.choices.empty() ? split(option.value_name, '|') : option.choices;
    return words.size() > 1 && std::ranges::all_of(words, is_identifier) ? join(words, " ") : "";
}

/// A function that sets `choices`, given the command, the word before and the word so far.
/// Bash and zsh both read it.
std::string choices_function(const std::vector<Subcommand>& commands) {
    std::string values;
    std::string options;
    for (const Subcommand& command : commands) {
        std::vector<std::string> flags{"--help"};
        for (const Option& option : command.options) {
            const std::string choices = choices_of(option);
            for (const std::string& flag : flags_of(option)) {
                flags.push_back(flag);
                values += choices.empty() ? ""
                                          : fmt::format("    {}:{}:*) choices='{}' ;;\n",
                                                        command.name, flag, choices);
            }
            if (flags_of(option).empty() && !choices.empty()) {
                values += fmt::format("    {0}:{0}:*) choices='{1}' ;;\n", command.name, choices);
            }
        }
        options += fmt::format("    {}:*:-*) choices='{}' ;;\n", command.name, join(flags, " "));
    }
    return fmt::format("_crosstune_choices() {{\n    case $1:$2:$3 in\n"
                       "    :*) choices='{} --help --version' ;;\n{}{}    esac\n}}\n",
                       join(names_of(commands), " "), values, options);
}

constexpr const char* bash_ending = R"sh(
_crosstune() {
    local choices='' command='' word=${COMP_WORDS[COMP_CWORD]}
    ((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}
    _crosstune_choices "$command" "${COMP_WORDS[COMP_CWORD - 1]}" "$word"
    COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _crosstune crosstune
)sh";

constexpr const char* zsh_ending = R"sh(
_crosstune() {
    local choices='' command=''
    ((CURRENT == 2)) || command=${words[2]}
    _crosstune_choices "$command" "${words[CURRENT - 1]}" "${words[CURRENT]}"
    if [[ -n $choices ]]; then compadd -- ${=choices}; else _files; fi
}
if [[ ${funcstack[1]} == _crosstune ]]; then _crosstune; else compdef _crosstune crosstune; fi
)sh";

std::string fish_script(const std::vector<Subcommand>& commands) {
    std::string script;
    for (const Subcommand& command : commands) {
        script += fmt::format("complete -c crosstune -n __fish_use_subcommand -f -a {} -d {}\n",
                              command.name, shell_word(command.help));
        for (const Option& option : command.options) {
            std::string rule;
            for (const std::string& flag : flags_of(option)) {
                rule += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
            }
            rule += rule.empty() || std::holds_alternative<bool*>(option.target) ? "" : " -r";
            rule += choices_of(option).empty() ? "" : " -f -a '" + choices_of(option) + "'";
            if (!rule.empty()) {
                script += fmt::format(
                    "complete -c crosstune -n '__fish_seen_subcommand_from {}'{} -d {}\n",
                    command.name, rule, shell_word(option.help));
            }
        }
    }
    return script;
}

std::string script_for(const std::string& shell) {
    const std::vector<Subcommand> commands = all_commands();
    if (shell == "bash") {
        return choices_function(commands) + bash_ending;
    }
    if (shell == "zsh") {
        return "#compdef crosstune\n" + choices_function(commands) + zsh_ending;
    }
    if (shell == "fish") {
        return fish_script(commands);
    }
    throw InputError(fmt::format(R"(unknown shell "{}" (shells are bash, zsh, fish))", shell));
}

} // namespace

Subcommand completion_command() {
    const auto shell = std::make_shared<std::string>();
    return {Topic::service,
            "completion",
            "Print the script by which a shell completes commands and options",
            {{"SHELL", "bash|zsh|fish", "The shell that is to read it", shell.get(), true}},
            [shell](const std::stop_token&) {
                deliver(script_for(*shell), "");
                return ExitCode::done;
            }};
}

} // namespace crosstune::cli
