#include "agent/jobs/application/preloading.hpp"
#include "clients/cli/output/terminal.hpp"
#include "clients/cli/sweeps/launch_plans.hpp"
#include "clients/node/locations.hpp"
#include "schema/launches/launch_files.hpp"
#include "system/errors.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace crosstune::cli {
namespace {

namespace fs = std::filesystem;

struct RunOptions {
    std::vector<std::string> program;
    ConnectionOptions connection;
};

bool is_rank() {
    return std::ranges::any_of(
        std::array{"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_STEP_ID"},
        [](const char* name) { return !node::environment(name).empty(); });
}

/// In a process of its own, so that the application inherits none of its threads, locks or faults.
void refresh_plans(const ConnectionOptions& connection, bool waits) {
    constexpr unsigned patience_s = 3;
    const pid_t child = ::fork();
    if (child != 0) {
        ::waitpid(child, nullptr, 0);
        return;
    }
    if (!waits) {
        if (::fork() != 0) {
            ::_exit(0);
        }
        // Whoever reads the application's output would wait for these to close.
        const Descriptor nothing = open_file("/dev/null", O_RDWR);
        for (int fd = 0; fd < 3; ++fd) {
            ::dup2(nothing.get(), fd);
        }
    }
    ::alarm(patience_s);
    try {
        create_files_privately();
        write_plans(connection, *connection.connect(), {});
    } catch (const std::exception& error) {
        note(std::string("the latest results are not used: ") + error.what());
    }
    ::_exit(0);
}

/// Empty if there are none.
std::string current_plans(const ConnectionOptions& connection) {
    std::error_code absent;
    const std::string given = node::environment(launches_variable);
    const fs::path file = given.empty() ? plans_file(connection) : fs::path(given);
    if (given.empty() && plans_are_old(connection)) {
        // The ranks of one job must not see different files, and no job waits for a server twice.
        const bool exists = fs::exists(file, absent);
        if (!exists || !is_rank()) {
            refresh_plans(connection, !exists || connection.url().empty());
        }
    }
    return fs::canonical(file, absent);
}

ExitCode run(const RunOptions& options) {
    if (options.program.empty()) {
        throw InputError("give the program after --, as in `crosstune run -- ./app -n 100`");
    }
    Command command{.arguments = options.program};
    try {
        if (const std::string plans = current_plans(options.connection); !plans.empty()) {
            command = jobs::preloading(command, jobs::find_preloaded(jobs::launch_library),
                                       {{launches_variable, plans}});
        }
    } catch (const InputError&) {
        throw;
    } catch (const std::exception& error) {
        note(std::string(error.what()) + "; running without crosstune");
    }
    for (const auto& [name, value] : command.environment) {
        if (name == "LD_PRELOAD" || name == launches_variable) {
            ::setenv(name.c_str(), value.c_str(), 1);
        }
    }
    ::execvp(command.arguments.front().c_str(), pointers_to(command.arguments).data());
    throw InputError("cannot run " + command.arguments.front() + ": " + std::strerror(errno));
}

} // namespace

Subcommand run_command() {
    const auto o = std::make_shared<RunOptions>();
    std::vector<Option> options = o->connection.after({});
    options.pop_back(); // The output is the application's, so there is no --json.
    return {Topic::tuning,
            "run",
            "Run an application with the launches that its sweep found here",
            options,
            [o](const std::stop_token&) { return run(*o); },
            &o->program};
}

} // namespace crosstune::cli
