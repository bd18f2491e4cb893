#include "system/processes/process.hpp"

#include "system/errors.hpp"
#include "system/processes/cores.hpp"
#include "system/processes/process_usage.hpp"
#include "system/processes/write_limit.hpp"
#include "system/text.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

namespace crosstune::inline system {
namespace {

/// Kept from each end.
constexpr std::size_t max_output_bytes = std::size_t{128} << 10;
/// Above every descriptor that a child is given.
constexpr int first_spare_fd = 32;
constexpr std::chrono::milliseconds memory_interval{50};
/// Finding a group's members takes a walk over all processes, which a timing would feel.
constexpr std::int64_t looks_per_walk = 10;
/// glibc 2.28 has neither the function nor this number, which is the same on x86, Arm and POWER.
constexpr long close_range_call = 436;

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
    if (::syscall(close_range_call, count, ~0U, 0) != 0) {
        for (int fd = count; fd < 1024; ++fd) {
            ::close(fd);
        }
    }
    const rlimit no_core_files{0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core_files);
    // When the node runs out of memory, Linux is to kill this process rather than the agent.
    const Descriptor score(::open("/proc/self/oom_score_adj", O_WRONLY));
    [[maybe_unused]] const ssize_t written = ::write(score.get(), "1000", 4);
    sigset_t none;
    sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
}

/// A compiler driver whose child was killed says so, and exits as for any error.
bool was_killed(const Finished& finished) {
    return finished.exit && !finished.succeeded() &&
           (finished.exit->from_outside() ||
            contains_any(finished.output, {"signal terminated program", "unable to execute command",
                                           "terminated with signal"}));
}

} // namespace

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

bool Exit::from_outside() const {
    // A shell or a launcher exits with 128 more than the signal that ended its child.
    return excess.empty() && contains(std::array{SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGUSR1},
                                      signal != 0 ? signal : code - 128);
}

std::string Exit::text() const {
    if (!excess.empty()) {
        return excess;
    }
    return signal == 0 ? fmt::format("exited with status {}", code)
                       : fmt::format("ended by signal {} ({})", signal, ::strsignal(signal));
}

Process::Process(const Command& command) : limits_(command.limits) {
    std::vector<std::string> arguments = command.arguments;
    std::vector<std::string> environment = environment_for(command);
    const std::vector<char*> argv = pointers_to(arguments);
    const std::vector<char*> envp = pointers_to(environment);
    const CoreMask mask(command.cores);
    const Descriptor input =
        open_file(command.input.empty() ? "/dev/null" : command.input, O_RDONLY);
    const Descriptor file =
        command.output.empty() ? Descriptor()
                               : open_file(command.output, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
    const WriteLimit write_limit(command.writable);
    Pipe output = make_pipe();
    Pipe lifeline = make_pipe();
    const int written = file.is_open() ? file.get() : output.write.get();
    std::vector<int> descriptors{input.get(), written, written, lifeline.read.get()};
    if (file.is_open()) {
        // The pipe's end tells at once that the process has ended.
        descriptors.insert(descriptors.end() - 1, output.write.get());
    }
    const std::string failure = "cannot run " + arguments[0] + "\n";
    const pid_t parent = ::getpid();

    pid_ = ::fork();
    if (pid_ == 0) {
        if (!write_limit.apply()) {
            ::_exit(126);
        }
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
    if (is_over_limit()) {
        return Exit{.signal = SIGKILL, .excess = excess_};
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
    enforce_limits();
    return watched[1].revents != 0;
}

std::int64_t Process::memory_bytes() {
    if (++looks_ % looks_per_walk == 2) {
        members_ = members_of_group(pid_);
    }
    for (const int known : {pid_, outsider_}) {
        if (known > 0 && !contains(members_, known)) {
            members_.push_back(known);
        }
    }
    return resident_bytes(members_);
}

void Process::enforce_limits() {
    if (is_over_limit()) {
        return;
    }
    if (output_bytes_ > limits_.output_bytes) {
        excess_ = fmt::format("wrote more than {} of output (the agent's limits.worker_output_mib)",
                              bytes_text(static_cast<double>(limits_.output_bytes)));
    } else if (limits_.memory_bytes < INT64_MAX && Clock::now() - looked_at_ >= memory_interval) {
        looked_at_ = Clock::now();
        if (memory_bytes() > limits_.memory_bytes) {
            excess_ =
                fmt::format("used more than {} of memory (the agent's limits.worker_memory_mib)",
                            bytes_text(static_cast<double>(limits_.memory_bytes)));
        }
    }
    if (is_over_limit()) {
        signal_group(SIGKILL);
    }
}

void Process::read_output() {
    std::array<char, 65536> buffer; // NOLINT(*-member-init): read() fills it
    const ssize_t count = ::read(output_.get(), buffer.data(), buffer.size());
    if (count == 0) {
        output_.close();
    } else if (count > 0) {
        collected_.append(buffer.data(), count);
        output_bytes_ += count;
    }
    if (collected_.size() > 3 * max_output_bytes) {
        collected_.erase(max_output_bytes, collected_.size() - 2 * max_output_bytes);
    }
}

std::string Process::take_output() {
    read_output();
    output_bytes_ = 0;
    return std::exchange(collected_, {});
}

Finished run_command(const Command& command, Seconds limit, const std::stop_token& stop) {
    const auto start = Clock::now();
    Process process(command);
    Finished finished;
    while (!(finished.exit = process.exit()) && Clock::now() - start < limit) {
        process.wait(std::chrono::milliseconds(50));
        if (stop.stop_requested()) {
            throw Interrupted();
        }
    }
    finished.took = Clock::now() - start;
    finished.cpu_time = cpu_time_of(process.id());
    finished.output = process.take_output();
    return finished;
}

void pause_after_kill(const std::stop_token& stop) {
    sleep_for(Seconds(0.1), stop);
    if (stop.stop_requested()) {
        throw Interrupted();
    }
}

Finished run_despite_kills(const Command& command, Seconds limit, const std::stop_token& stop) {
    for (int kills = 1;; ++kills) {
        Finished finished = run_command(command, limit, stop);
        if (!was_killed(finished)) {
            return finished;
        }
        pause_after_kill(stop);
        if (kills == most_kills) {
            return finished;
        }
    }
}

std::string own_program() { return fmt::format("/proc/{}/exe", ::getpid()); }

} // namespace crosstune::inline system
