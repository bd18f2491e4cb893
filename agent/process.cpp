#include "agent/process.hpp"

#include "agent/node.hpp"
#include "schema/errors.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

namespace crosstune {
namespace {

/// Kept from each end.
constexpr std::size_t max_output_bytes = std::size_t{128} << 10;
/// Above every descriptor that a child is given.
constexpr int first_spare_fd = 32;

std::vector<std::string> environment_for(const Command& command) {
    std::vector<std::string> entries;
    for (const auto& [name, value] : command.environment) {
        if (name != "CROSSTUNE_TOKEN") {
            entries.push_back(fmt::format("{}={}", name, value));
        }
    }
    return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    for (std::size_t i = 0; i < strings.size(); ++i) {
        pointers[i] = strings[i].data();
    }
    return pointers;
}

/// Runs between fork and exec, where only async-signal-safe calls are allowed.
/// `descriptors[i]` becomes descriptor i; the last is the lifeline.
void prepare_child(std::vector<int>& descriptors, pid_t parent) {
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) {
        ::_exit(127);
    }
    for (int& fd : descriptors) {
        fd = ::fcntl(fd, F_DUPFD_CLOEXEC, first_spare_fd);
    }
    const int count = static_cast<int>(descriptors.size());
    for (int i = 0; i < count; ++i) {
        ::dup2(descriptors[i], i);
    }
    die_with_pipe(count - 1, -::getpid());
    // Sockets that a library opened without close-on-exec stay behind too.
    if (::close_range(count, ~0U, 0) != 0) {
        for (int fd = count; fd < 1024; ++fd) {
            ::close(fd);
        }
    }
    const rlimit no_core_files{0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core_files);
    sigset_t none;
    sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

} // namespace

Environment own_environment() {
    Environment environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (const char* equals = std::strchr(*entry, '=')) {
            environment.emplace(std::string(*entry, equals - *entry), equals + 1);
        }
    }
    return environment;
}

Pipe make_pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw_system_error("cannot make a pipe");
    }
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void die_with_pipe(int fd, int owner) {
    ::fcntl(fd, F_SETOWN, owner);
    ::fcntl(fd, F_SETSIG, SIGKILL);
    ::fcntl(fd, F_SETFL, O_ASYNC);
}

std::string last_words(const std::string& output) {
    return trim(output.substr(output.size() - std::min<std::size_t>(output.size(), 1500)));
}

Measurement call_timeout(Seconds limit) {
    return {.status = Status::timeout,
            .message = fmt::format("a call did not return within {} s (timeout_s)", limit.count()),
            .limit = Limit{.seconds = limit.count()}};
}

bool Exit::from_outside() const { return signal == SIGKILL || signal == SIGTERM; }

std::string Exit::text() const {
    return signal == 0 ? fmt::format("exited with status {}", code)
                       : fmt::format("ended by signal {} ({})", signal, ::strsignal(signal));
}

Process::Process(const Command& command) {
    std::vector<std::string> arguments = command.arguments;
    std::vector<std::string> environment = environment_for(command);
    const std::vector<char*> argv = pointers_to(arguments);
    const std::vector<char*> envp = pointers_to(environment);
    const CoreMask mask(command.cores);
    const Descriptor nothing = open_file("/dev/null", O_RDONLY);
    Pipe output = make_pipe();
    Pipe lifeline = make_pipe();
    std::vector<int> descriptors{nothing.get(), output.write.get(), output.write.get(),
                                 lifeline.read.get()};
    const std::string failure = "cannot run " + arguments[0] + "\n";
    const pid_t parent = ::getpid();

    pid_ = ::fork();
    if (pid_ == 0) {
        prepare_child(descriptors, parent);
        mask.apply();
        if (command.folder.empty() || ::chdir(command.folder.c_str()) == 0) {
            ::execve(argv[0], argv.data(), envp.data());
        }
        ::_exit(::write(STDERR_FILENO, failure.data(), failure.size()) < 0 ? 126 : 127);
    }
    if (pid_ < 0) {
        throw_system_error("cannot start " + arguments[0]);
    }
    // Both sides do this, so the group exists whichever runs first.
    ::setpgid(pid_, pid_);
    output_ = std::move(output.read);
    lifeline_ = std::move(lifeline.write);
    ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
}

Process::~Process() {
    signal_group(SIGKILL);
    while (::waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

void Process::signal_group(int signal) const { ::kill(-pid_, signal); }

std::optional<Exit> Process::exit() const {
    // It is left unreaped, so that its group's number cannot be reused before the destructor.
    siginfo_t info{};
    if (::waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) {
        return std::nullopt;
    }
    return info.si_code == CLD_EXITED ? Exit{.code = info.si_status}
                                      : Exit{.signal = info.si_status};
}

bool Process::wait(std::chrono::milliseconds longest, int also) {
    std::array<pollfd, 2> watched{{{output_.get(), POLLIN, 0}, {also, POLLIN, 0}}};
    // With its output closed the process is about to end, and nothing is left to wake us.
    const bool blind = !output_.is_open() && also < 0;
    ::poll(watched.data(), watched.size(), blind ? 1 : static_cast<int>(longest.count()));
    if (watched[0].revents != 0) {
        read_output();
    }
    return watched[1].revents != 0;
}

void Process::read_output() {
    std::array<char, 65536> buffer; // NOLINT(*-member-init): read() fills it
    const ssize_t count = ::read(output_.get(), buffer.data(), buffer.size());
    if (count == 0) {
        output_.close();
    } else if (count > 0) {
        collected_.append(buffer.data(), count);
    }
    if (collected_.size() > 3 * max_output_bytes) {
        collected_.erase(max_output_bytes, collected_.size() - 2 * max_output_bytes);
    }
}

std::string Process::take_output() {
    read_output();
    return std::exchange(collected_, {});
}

Finished run_command(const Command& command, Seconds limit, const std::stop_token& stop) {
    Process process(command);
    const auto start = Clock::now();
    Finished finished;
    while (!(finished.exit = process.exit()) && Clock::now() - start < limit) {
        process.wait(std::chrono::milliseconds(50));
        if (stop.stop_requested()) {
            throw Interrupted();
        }
    }
    finished.output = process.take_output();
    return finished;
}

} // namespace crosstune
