#include "agent/daemon/children.hpp"
#include "clients/cli/options/command.hpp"
#include "clients/cli/options/signals.hpp"
#include "clients/cli/output/logging.hpp"
#include "clients/cli/output/output_file.hpp"
#include "clients/node/locations.hpp"
#include "system/errors.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <tuple>

namespace crosstune::cli {
namespace {

/// The one place where a fault becomes an exit code.
ExitCode run(int count, char** arguments) {
    try {
        const std::vector<Subcommand> commands = all_commands();
        const auto parsed = parse_arguments(commands, count, arguments);
        if (const auto* code = std::get_if<ExitCode>(&parsed)) {
            return *code;
        }
        if (const Subcommand* command = std::get<const Subcommand*>(parsed);
            command->name == "run") {
            // The application takes over this process, and must find its signals and umask as they
            // were.
            return command->run({});
        }
        // A limit on the size of files is then a write that fails, like one to a full disk.
        std::ignore = std::signal(SIGXFSZ, SIG_IGN);
        create_files_privately();
        node::make_user_folders_private();
        const std::stop_token stop = stop_on_signals();
        spdlog::set_default_logger(spdlog::stderr_logger_mt("crosstune"));
        spdlog::set_pattern("%Y-%m-%d %H:%M:%S %l: %v");
        spdlog::set_level(spdlog::level::warn);
        return std::get<const Subcommand*>(parsed)->run(stop);
    } catch (const Interrupted&) {
        return ExitCode::interrupted;
    } catch (const InputError& error) {
        report_fault(error.what());
        return ExitCode::refused;
    } catch (const Unauthorized& error) {
        report_fault(error.what());
        return ExitCode::refused;
    } catch (const std::exception& error) {
        report_fault(error.what());
        return ExitCode::failed;
    }
}

} // namespace
} // namespace crosstune::cli

int main(int count, char** arguments) {
    if (const auto status = crosstune::daemon::run_as_child({arguments + 1, arguments + count})) {
        return *status;
    }
    return static_cast<int>(crosstune::cli::run(count, arguments));
}
