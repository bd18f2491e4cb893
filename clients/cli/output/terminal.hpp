// Writing for people. Names and compiler messages come from elsewhere, so the control characters
// in them never reach the terminal.
#pragma once

#include "clients/cli/output/output_file.hpp"

#include <chrono>
#include <string>

namespace crosstune::cli {

/// With `?` for each control character but the newline and the tab.
std::string printable(std::string text);

/// Whether standard output is a terminal, and NO_COLOR is not set.
bool shows_colour();

/// To standard output as it is, escape sequences included.
void write_out(const std::string& text);

/// A line of results, to standard output.
void print(const std::string& text = "");

/// A file's content, byte for byte: into `file`, or to standard output if that is empty.
void deliver(const std::string& content, const std::string& file,
             Readers readers = Readers::by_umask);

/// A line for the user, to standard error.
void note(const std::string& text);

/// On a terminal, one line of standard error that is rewritten in place. Elsewhere, a new line
/// when the topic changes, and every ten seconds.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() { clear(); }

    void show(const std::string& topic, const std::string& detail);
    void clear();

private:
    std::string topic_;
    std::chrono::steady_clock::time_point shown_at_;
    bool on_screen_ = false;
};

/// `1 agent`, `2 agents`
template <class Integer>
std::string counted(Integer count, const std::string& noun) {
    return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

/// Quoted for a POSIX shell, if it needs to be.
std::string shell_word(const std::string& text);

} // namespace crosstune::cli
