// Child processes that never outlive their owner.
#pragma once

#include "system/clock.hpp"
#include "system/file.hpp"

#include <chrono>
#include <map>
#include <optional>
#include <stop_token>
#include <vector>

namespace crosstune::inline system {

using Environment = std::map<std::string, std::string>;

Environment own_environment();

/// A process that passes one is killed, with its group.
struct ProcessLimits {
    /// Resident, in all of the group.
    std::int64_t memory_bytes = INT64_MAX;
    /// Written since the output was last taken.
    std::int64_t output_bytes = INT64_MAX;
};

struct Command {
    /// The first is the program's path. No shell reads them.
    std::vector<std::string> arguments;
    std::filesystem::path folder;
    /// Tokens are always left out of it.
    Environment environment = own_environment();
    /// Empty leaves the affinity alone.
    std::vector<int> cores;
    ProcessLimits limits;
    /// If set: the file that is its standard input, and the one that takes all of its output.
    std::filesystem::path input;
    std::filesystem::path output;
    /// If there are any, it can write only under these, as far as `can_limit_writes`.
    std::vector<std::filesystem::path> writable;
};

/// As exec takes them: NAME=VALUE, without the token.
std::vector<std::string> environment_for(const Command& command);
/// As exec takes them, with a null at the end.
std::vector<char*> pointers_to(std::vector<std::string>& strings);

struct Exit {
    int code = 0;
    /// 0 if it exited by itself.
    int signal = 0;
    /// The limit that it was killed for, in words.
    std::string excess;

    /// An operator, a batch system or the kernel's memory killer ended it, not its own fault.
    [[nodiscard]] bool from_outside() const;
    [[nodiscard]] std::string text() const;
};

/// A process in a group of its own. The whole group is killed when this object goes, and also if
/// this process dies without warning. The thread that makes it must outlive it.
class Process {
public:
    explicit Process(const Command& command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    /// Collects output until `also` is readable, the process ends, or `longest` has passed.
    /// Returns whether `also` is readable.
    bool wait(std::chrono::milliseconds longest, int also = -1);
    [[nodiscard]] std::optional<Exit> exit() const;
    void signal_group(int signal) const;
    /// Also counts the memory of this process, which a launcher has put outside the group.
    void watch_also(int process) { outsider_ = process; }
    [[nodiscard]] bool is_over_limit() const { return !excess_.empty(); }
    [[nodiscard]] int id() const { return pid_; }

    /// Standard output and error since the last call; of a flood, the start and the end.
    std::string take_output();

private:
    void read_output();
    std::int64_t memory_bytes();
    void enforce_limits();

    int pid_ = -1;
    Descriptor output_;
    Descriptor lifeline_;
    std::string collected_;
    ProcessLimits limits_;
    std::int64_t output_bytes_ = 0;
    std::string excess_;
    std::vector<int> members_;
    int outsider_ = 0;
    std::int64_t looks_ = 0;
    Clock::time_point looked_at_ = Clock::now();
};

struct Finished {
    /// Nothing if it ran past its limit.
    std::optional<Exit> exit;
    std::string output;
    Seconds took{};
    Seconds cpu_time{};

    [[nodiscard]] bool succeeded() const { return exit && exit->code == 0 && exit->signal == 0; }
};

/// Throws Interrupted.
Finished run_command(const Command& command, Seconds limit, const std::stop_token& stop = {});

/// How often a process may be killed from outside before that is held against it.
inline constexpr int most_kills = 3;

/// A batch system signals all of a job's processes, in any order. This leaves time for our own
/// signal to come. Throws Interrupted.
void pause_after_kill(const std::stop_token& stop);

/// As `run_command`, but it runs the command again if that, or a compiler driver's child, was
/// killed from outside.
Finished run_despite_kills(const Command& command, Seconds limit, const std::stop_token& stop);

/// The end of a process's output, for a message.
std::string last_words(const std::string& output);

struct Pipe {
    Descriptor read;
    Descriptor write;
};

Pipe make_pipe();

/// Has Linux send SIGKILL to a process, or with a negative number to a group, when the pipe's other
/// end closes. Unlike the parent-death signal, that reaches grandchildren.
void die_with_pipe(int fd, int owner);

/// A path by which other processes can start this program, even once its file has been replaced.
std::string own_program();

} // namespace crosstune::inline system
