#include "clients/slurm/detached.hpp"

#include "system/clock.hpp"
#include "system/errors.hpp"
#include "system/processes/process.hpp"
#include "system/text.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace crosstune::slurm {
namespace {

namespace fs = std::filesystem;

/// A listening socket, or a pipe that the shell left open, would otherwise last as long as the
/// child.
void close_inherited(posix_spawn_file_actions_t& actions) {
    for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd")) {
        if (const auto fd = parse_integer(entry.path().filename().string()); fd > STDERR_FILENO) {
            ::posix_spawn_file_actions_addclose(&actions, static_cast<int>(*fd));
        }
    }
}

} // namespace

std::optional<pid_t> spawn_detached(const std::string& program, std::vector<std::string> arguments,
                                    char* const* environment, const Descriptor& output) {
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, output.get(), STDERR_FILENO);
    close_inherited(actions);
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    ::posix_spawnattr_setsigmask(&attributes, &none);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    pid_t pid = 0;
    const int error = ::posix_spawnp(&pid, program.c_str(), &actions, &attributes,
                                     pointers_to(arguments).data(), environment);
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return error == 0 ? std::optional(pid) : std::nullopt;
}

fs::path own_program_file() { return fs::read_symlink(own_program()); }

void start_detached(std::vector<std::string> arguments, const fs::path& log,
                    const std::function<bool()>& is_ready, const std::stop_token& stop) {
    const Descriptor output = open_file(log, O_WRONLY | O_CREAT | O_APPEND, 0600);
    const std::size_t earlier = fs::file_size(log);
    arguments.insert(arguments.begin(), own_program_file());
    std::vector<std::string> environment = environment_for(Command{});
    const auto pid =
        spawn_detached(own_program(), arguments, pointers_to(environment).data(), output);
    if (!pid) {
        throw_system_error("cannot start " + arguments.front());
    }
    wait_until(
        [&] {
            int status = 0;
            const bool exited = ::waitpid(*pid, &status, WNOHANG) == *pid;
            if (exited && status != 0) {
                throw Error(log.string() + ": " + last_words(read_file(log).substr(earlier)));
            }
            return exited || is_ready();
        },
        stop);
}

void wait_until(const std::function<bool()>& condition, const std::stop_token& stop) {
    while (!condition()) {
        sleep_for(Seconds(0.05), stop);
        if (stop.stop_requested()) {
            throw Interrupted();
        }
    }
}

} // namespace crosstune::slurm
