// Child processes that never outlive their owner.
#pragma once

#include "schema/file.hpp"
#include "schema/measurement.hpp"

#include <chrono>
#include <map>
#include <optional>
#include <stop_token>
#include <vector>

namespace crosstune {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

using Environment = std::map<std::string, std::string>;

Environment own_environment();

struct Command {
    /// The first is the program's path. No shell reads them.
    std::vector<std::string> arguments;
    std::filesystem::path folder;
    /// Tokens are always left out of it.
    Environment environment = own_environment();
    /// Empty leaves the affinity alone.
    std::vector<int> cores;
};

struct Exit {
    int code = 0;
    /// 0 if it exited by itself.
    int signal = 0;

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

    /// Standard output and error since the last call; of a flood, the start and the end.
    std::string take_output();

private:
    void read_output();

    int pid_ = -1;
    Descriptor output_;
    Descriptor lifeline_;
    std::string collected_;
};

struct Finished {
    /// Nothing if it ran past its limit.
    std::optional<Exit> exit;
    std::string output;

    [[nodiscard]] bool succeeded() const { return exit && exit->code == 0 && exit->signal == 0; }
};

/// Throws Interrupted.
Finished run_command(const Command& command, Seconds limit, const std::stop_token& stop = {});

/// The end of a process's output, for a message.
std::string last_words(const std::string& output);

/// The verdict on a call into the user's code that ran past its limit.
Measurement call_timeout(Seconds limit);

struct Pipe {
    Descriptor read;
    Descriptor write;
};

Pipe make_pipe();

/// Has Linux send SIGKILL to a process, or with a negative number to a group, when the pipe's other
/// end closes. Unlike the parent-death signal, that reaches grandchildren.
void die_with_pipe(int fd, int owner);

} // namespace crosstune
