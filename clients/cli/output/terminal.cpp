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

void write_error(const std::string& text) { std::ignore = std::fputs(text.c_str(), stderr); }

bool is_terminal(int fd) {
    const char* kind = std::getenv("TERM");
    return ::isatty(fd) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

} // namespace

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

bool shows_colour() { return is_terminal(STDOUT_FILENO) && std::getenv("NO_COLOR") == nullptr; }

void print(const std::string& text) { write_out(printable(text) + "\n"); }

void deliver(const std::string& content, const std::string& file, Readers readers) {
    if (file.empty()) {
        write_out(is_terminal(STDOUT_FILENO) ? printable(content) : content);
    } else {
        check_not_of_other_kind(file, content);
        check_not_of_kernel(file);
        write_output(file, content, readers);
    }
}

void note(const std::string& text) { write_error("crosstune: " + printable(text) + "\n"); }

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
