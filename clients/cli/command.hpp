// Commands describe their options as data, so that one file alone pays for compiling CLI11.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

namespace crosstune::cli {

enum class ExitCode : std::uint8_t { done = 0, failed = 1, refused = 2, interrupted = 130 };

struct Option {
    /// `--flag`, or a positional argument's name.
    std::string name;
    /// What the help calls the value.
    std::string value_name;
    std::string help;
    std::variant<bool*, std::string*, std::int64_t*, double*, std::vector<std::string>*> target;
    bool required = false;
};

struct Subcommand {
    std::string name;
    std::string help;
    std::vector<Option> options;
    /// Owns what the options point to. Faults are thrown.
    std::function<ExitCode(const std::stop_token&)> run;
};

Subcommand sweep_command();
Subcommand best_command();
Subcommand matrix_command();
Subcommand score_command();
Subcommand advise_command();
Subcommand portable_command();
Subcommand efficiency_command();
Subcommand roofline_command();
Subcommand report_command();
Subcommand import_command();
Subcommand export_command();
Subcommand alias_command();
Subcommand serve_command();
Subcommand agent_command();
Subcommand platforms_command();
Subcommand kernels_command();
Subcommand status_command();
Subcommand cancel_command();
Subcommand init_command();

/// The command to run, or the exit code if the arguments asked for help or made no sense.
std::variant<const Subcommand*, ExitCode> parse_arguments(const std::vector<Subcommand>& commands,
                                                          int count, char** arguments);

} // namespace crosstune::cli
