// Writing for people. Names and compiler messages come from elsewhere, so the control characters
// in them never reach the terminal.
#pragma once

#include "clients/cli/output/output_file.hpp"

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace crosstune::cli {

/// A line of results, to standard output.
void print(const std::string& text = "");

/// A file's content, byte for byte: into `file`, or to standard output if that is empty.
void deliver(const std::string& content, const std::string& file,
             Readers readers = Readers::by_umask);

/// A line for the user, to standard error.
void note(const std::string& text);

struct TableCell {
    TableCell(std::string content,
              std::optional<int> background = std::nullopt) // NOLINT(*-explicit-*)
        : text(std::move(content)), colour(background) {}
    TableCell(const char* content) : text(content) {} // NOLINT(*-explicit-*)

    std::string text;
    /// From the 256-colour palette; used only on a terminal, and unless NO_COLOR is set.
    std::optional<int> colour;
};
using TableRow = std::vector<TableCell>;

/// The first row is the heading.
void print_table(const std::vector<TableRow>& rows);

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

/// Quoted for a POSIX shell, if it needs to be.
std::string shell_word(const std::string& text);

} // namespace crosstune::cli
