#include "clients/cli/built_from.hpp"
#include "clients/cli/options/command.hpp"
#include "schema/json/wire.hpp"
#include "system/text.hpp"

#include <CLI/CLI.hpp>

namespace crosstune::cli {
namespace {

constexpr std::array headings{
    std::pair{Topic::kernels, "Kernels"}, std::pair{Topic::tuning, "Tuning"},
    std::pair{Topic::portability, "Portability"}, std::pair{Topic::data, "Other tuners' results"},
    std::pair{Topic::service, "Servers and nodes"}};

void add_option(CLI::App& parser, const Option& option) {
    std::visit(
        [&]<class T>(T* target) {
            if constexpr (std::is_same_v<T, bool>) {
                parser.add_flag(option.name, *target, option.help);
            } else {
                // A repeatable option takes one value each time, and so cannot swallow KERNEL.
                parser.add_option(option.name, *target, option.help)
                    ->type_name(option.value_name)
                    ->required(option.required)
                    ->allow_extra_args(std::is_same_v<T, std::vector<std::string>> &&
                                       !option.name.starts_with('-'));
            }
        },
        option.target);
}

} // namespace

std::variant<const Subcommand*, ExitCode> parse_arguments(const std::vector<Subcommand>& commands,
                                                          int count, char** arguments) {
    CLI::App app("Finds a kernel's best launch settings on each platform, and what a move costs.",
                 "crosstune");
    app.set_version_flag("--version",
                         "crosstune " + std::string(product_version()) + " (" + built_from() + ")");
    app.require_subcommand(1);
    const std::vector<std::string> names = names_of(commands);
    for (const auto& [topic, heading] : headings) {
        for (const Subcommand& command : commands) {
            // `run` is in the way of every job, and each parser takes time to make.
            if (command.topic == topic &&
                (count < 2 || command.name == arguments[1] || !contains(names, arguments[1]))) {
                CLI::App* parser = app.add_subcommand(command.name, command.help)->group(heading);
                for (const Option& option : command.options) {
                    add_option(*parser, option);
                }
                if (command.program != nullptr) {
                    parser->footer("A program and its arguments go last, after --");
                }
            }
        }
    }
    if (count < 2) {
        std::cerr << app.help();
        return ExitCode::refused;
    }
    const std::string first = arguments[1];
    if (!first.starts_with('-') && !contains(names_of(commands), first)) {
        std::cerr << "crosstune: unknown command \"" << first << "\" ("
                  << suggest(first, names_of(commands), "commands") << ")\n";
        return ExitCode::refused;
    }
    if (const auto named = std::ranges::find(commands, first, &Subcommand::name);
        named != commands.end() && named->program != nullptr) {
        char** dashes = std::find(arguments, arguments + count, std::string_view("--"));
        named->program->assign(std::min(dashes + 1, arguments + count), arguments + count);
        count = static_cast<int>(dashes - arguments);
    }
    try {
        app.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? ExitCode::done : ExitCode::refused;
    }
    return &*std::ranges::find(commands, app.get_subcommands().front()->get_name(),
                               &Subcommand::name);
}

} // namespace crosstune::cli
