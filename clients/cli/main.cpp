#include "agent/children.hpp"
#include "clients/cli/command.hpp"
#include "clients/cli/terminal.hpp"
#include "schema/errors.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace crosstune::cli {
namespace {

/// The first signal asks for an orderly stop, and a later one does not wait.
std::stop_token stop_on_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    if (struct sigaction hang_up{};
        ::sigaction(SIGHUP, nullptr, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) {
        sigaddset(&signals, SIGHUP);
    }
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    const std::stop_source source;
    std::thread([signals, source]() mutable {
        int signal = 0;
        ::sigwait(&signals, &signal);
        source.request_stop();
        // `timeout` and its like signal both the process and its group, which is one request.
        const auto first = std::chrono::steady_clock::now();
        while (std::chrono::steady_clock::now() - first < std::chrono::milliseconds(300)) {
            ::sigwait(&signals, &signal);
        }
        ::_exit(static_cast<int>(ExitCode::interrupted));
    }).detach();
    return source.get_token();
}

/// The one place where a fault becomes an exit code.
ExitCode run(int count, char** arguments) {
    try {
        const std::vector<Subcommand> commands = all_commands();
        const auto parsed = parse_arguments(commands, count, arguments);
        if (const auto* code = std::get_if<ExitCode>(&parsed)) {
            return *code;
        }
        const std::stop_token stop = stop_on_signals();
        spdlog::set_default_logger(spdlog::stderr_logger_mt("crosstune"));
        spdlog::set_pattern("%Y-%m-%d %H:%M:%S %l: %v");
        spdlog::set_level(spdlog::level::warn);
        return std::get<const Subcommand*>(parsed)->run(stop);
    } catch (const Interrupted&) {
        return ExitCode::interrupted;
    } catch (const InputError& error) {
        note(error.what());
        return ExitCode::refused;
    } catch (const Unauthorized& error) {
        note(error.what());
        return ExitCode::refused;
    } catch (const std::exception& error) {
        note(error.what());
        return ExitCode::failed;
    }
}

} // namespace
} // namespace crosstune::cli

int main(int count, char** arguments) {
    if (const auto status = crosstune::run_as_child({arguments + 1, arguments + count})) {
        return *status;
    }
    return static_cast<int>(crosstune::cli::run(count, arguments));
}
