#include "clients/cli/output/terminal.hpp"

#include "system/file.hpp"
#include "system/text.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdio>

namespace crosstune::cli {
namespace {

std::string printable(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return (c < ' ' || c == 0x7F) && c != '\n' && c != '\t'; },
        '?');
    return text;
}

void write_out(const std::string& text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
        std::fflush(stdout) != 0) {
        throw_system_error("cannot write to standard output");
    }
}

void write_error(const std::string& text) { std::ignore = std::fputs(text.c_str(), stderr); }

bool is_terminal(int fd) {
    const char* kind = std::getenv("TERM");
    return ::isatty(fd) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

/// Counts characters, not UTF-8's continuation bytes.
std::size_t width_of(const std::string& text) {
    return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0) != 0x80; });
}

} // namespace

void print(const std::string& text) { write_out(printable(text) + "\n"); }

void deliver(const std::string& content, const std::string& file, Readers readers) {
    if (file.empty()) {
        write_out(is_terminal(STDOUT_FILENO) ? printable(content) : content);
    } else {
        check_not_of_kernel(file);
        write_output(file, content, readers);
    }
}

void note(const std::string& text) { write_error("crosstune: " + printable(text) + "\n"); }

void print_table(const std::vector<TableRow>& rows) {
    const bool coloured = is_terminal(STDOUT_FILENO) && std::getenv("NO_COLOR") == nullptr;
    std::vector<std::size_t> widths(rows.front().size());
    for (const TableRow& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths.at(i) = std::max(widths.at(i), width_of(row[i].text));
        }
    }
    for (const TableRow& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string text =
                printable(row[i].text) + std::string(widths[i] - width_of(row[i].text), ' ');
            const std::optional<int> colour = coloured ? row[i].colour : std::nullopt;
            line += (colour ? fmt::format("\x1b[38;5;16;48;5;{}m{}\x1b[0m", *colour, text) : text) +
                    "  ";
        }
        line.erase(line.find_last_not_of(' ') + 1);
        write_out(coloured && &row == &rows.front() ? "\x1b[1m" + line + "\x1b[0m\n" : line + "\n");
    }
}

void ProgressLine::show(const std::string& topic, const std::string& detail) {
    const std::string text = printable(topic + detail);
    const auto now = std::chrono::steady_clock::now();
    if (is_terminal(STDERR_FILENO)) {
        winsize size{};
        ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
        write_error("\r" + text.substr(0, (size.ws_col > 1 ? size.ws_col : 80) - 1) + "\x1b[K");
        on_screen_ = true;
    } else if (topic != topic_ || now - shown_at_ >= std::chrono::seconds(10)) {
        write_error(text + "\n");
        topic_ = topic;
        shown_at_ = now;
    }
}

void ProgressLine::clear() {
    if (std::exchange(on_screen_, false)) {
        write_error("\r\x1b[K");
    }
}

std::string shell_word(const std::string& text) {
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               contains(std::string_view("_-+=.,/:@"), static_cast<char>(c));
    };
    return !text.empty() && std::ranges::all_of(text, is_plain)
               ? text
               : "'" + join(split(text, '\''), R"('\'')") + "'";
}

} // namespace crosstune::cli
