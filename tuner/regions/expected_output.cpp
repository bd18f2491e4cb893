#include "tuner/regions/expected_output.hpp"

#include "tuner/regions/output_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace crosstune::regions {
namespace {

using Versions = std::vector<std::string_view>;

bool is_binary(std::string_view bytes) { return bytes.find('\0') != std::string_view::npos; }

bool is_close(double got, double expected, Tolerance tolerance) {
    return std::abs(got - expected) <= tolerance.atol + tolerance.rtol * std::abs(expected);
}

bool agree(const PrintedNumber& got, const PrintedNumber& expected, Tolerance tolerance) {
    if (!got.is_real && !expected.is_real) {
        return got.text == expected.text;
    }
    // Rounding may move the last digit, but one of very few digits says too much to pass.
    tolerance.atol += expected.digits >= 4 ? 1.01 * expected.last_digit : 0;
    return is_close(got.value, expected.value, tolerance);
}

/// The first numbers that differ. Threads and ranks print in any order, so the values are sorted.
std::optional<std::pair<PrintedNumber, PrintedNumber>>
first_difference(const Column& got, const Column& expected, Tolerance tolerance) {
    for (std::size_t i = 0; i < std::min(got.numbers.size(), expected.numbers.size()); ++i) {
        if (!agree(got.numbers[i], expected.numbers[i], tolerance)) {
            return std::pair(got.numbers[i], expected.numbers[i]);
        }
    }
    return std::nullopt;
}

/// Takes out what the default runs disagree on. Returns how many lines that was.
std::size_t keep_steady(OutputLines& lines, const Versions& versions, Tolerance tolerance) {
    std::size_t unsteady = 0;
    for (std::size_t run = 1; run < versions.size(); ++run) {
        const OutputLines other = read_lines(versions[run]);
        for (const auto& [shape, alike] : other) {
            unsteady += lines.contains(shape) ? 0 : alike.count;
            lines.try_emplace(shape, Lines{.is_steady = false});
        }
        for (auto& [shape, own] : lines) {
            const auto found = other.find(shape);
            own.is_steady =
                own.is_steady && found != other.end() && found->second.count == own.count;
            bool varies = false;
            for (std::size_t i = 0; own.is_steady && i < own.columns.size(); ++i) {
                if (first_difference(found->second.columns[i], own.columns[i], tolerance)) {
                    varies = own.columns[i].is_left_out = true;
                }
            }
            // Beside a timing, a short real number is likely another that agreed by chance.
            for (Column& column : own.columns) {
                column.is_left_out |=
                    varies && std::ranges::all_of(column.numbers, [](const PrintedNumber& number) {
                        return number.is_real && number.digits < 3;
                    });
            }
        }
    }
    return unsteady;
}

std::string quoted(std::string_view line) {
    constexpr std::size_t longest = 100;
    return fmt::format(R"("{}{}")", line.substr(0, longest), line.size() > longest ? "..." : "");
}

std::optional<std::string> text_difference(std::string_view text, const Versions& versions,
                                           Tolerance tolerance) {
    OutputLines expected = read_lines(versions.front());
    std::size_t new_lines_allowed = keep_steady(expected, versions, tolerance);
    const OutputLines got = read_lines(text);
    for (const auto& [shape, lines] : got) {
        if (!expected.contains(shape) && lines.count > new_lines_allowed) {
            return "has the new line " + quoted(lines.first);
        }
        new_lines_allowed -= expected.contains(shape) ? 0 : lines.count;
    }
    for (const auto& [shape, lines] : expected) {
        const auto found = got.find(shape);
        if (const std::size_t count = found == got.end() ? 0 : found->second.count;
            lines.is_steady && count != lines.count) {
            return fmt::format("has {} lines like {}, and not {}", count, quoted(lines.first),
                               lines.count);
        }
        for (std::size_t i = 0; lines.is_steady && i < lines.columns.size(); ++i) {
            const auto pair =
                lines.columns[i].is_left_out
                    ? std::nullopt
                    : first_difference(found->second.columns[i], lines.columns[i], tolerance);
            if (pair) {
                return fmt::format("has {} for {} in {}", pair->first.text, pair->second.text,
                                   quoted(pair->second.line));
            }
        }
    }
    return std::nullopt;
}

/// Whether the byte lies in a real number of this type, at this offset from a multiple of its size,
/// that is close to the expected one.
template <class Real>
bool is_in_close_number(std::string_view got, std::string_view expected, std::size_t byte,
                        std::size_t offset, Tolerance tolerance) {
    const std::size_t start = byte - (byte - offset) % sizeof(Real);
    if (byte < offset || start + sizeof(Real) > got.size()) {
        return false;
    }
    Real a = 0;
    Real b = 0;
    std::memcpy(&a, &got[start], sizeof(Real));
    std::memcpy(&b, &expected[start], sizeof(Real));
    // Small integers would pass for numbers that are next to zero.
    return (std::isnormal(a) || std::isnormal(b)) && is_close(a, b, tolerance);
}

bool have_one_size(const Versions& versions) {
    return std::ranges::count(versions, versions.front().size(), &std::string_view::size) ==
           std::ssize(versions);
}

std::string without_digits(std::string name) {
    std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
    return name;
}

std::optional<std::string> data_difference(std::string_view got, const Versions& versions,
                                           Tolerance tolerance) {
    const std::string_view expected = versions.front();
    if (!have_one_size(versions)) {
        return std::nullopt;
    }
    if (got.size() != expected.size()) {
        return fmt::format("has {} bytes, and not {}", got.size(), expected.size());
    }
    const auto differs = [&](std::string_view bytes, std::size_t i) {
        // Fortran puts four bytes before each record.
        return bytes[i] != expected[i] &&
               !is_in_close_number<double>(bytes, expected, i, 0, tolerance) &&
               !is_in_close_number<double>(bytes, expected, i, 4, tolerance) &&
               !is_in_close_number<float>(bytes, expected, i, 0, tolerance);
    };
    for (std::size_t i = 0; i < got.size(); ++i) {
        bool is_wrong = differs(got, i);
        // A date or a timing differs in its last bytes first.
        for (std::size_t near = i - std::min<std::size_t>(i, 8);
             is_wrong && near < std::min(i + 8, got.size()); ++near) {
            is_wrong = std::ranges::none_of(versions, [&](auto run) { return differs(run, near); });
        }
        if (is_wrong) {
            return fmt::format("differs at byte {}", i);
        }
    }
    return std::nullopt;
}

} // namespace

void ExpectedOutput::learn(Files output) { runs_.push_back(std::move(output)); }

const std::string* ExpectedOutput::file_in(const Files& run, const std::string& name) const {
    if (const auto found = run.find(name); found != run.end()) {
        return &found->second;
    }
    std::vector<const std::string*> alike;
    for (const auto& [other, content] : run) {
        if (!runs_.at(0).contains(other) && without_digits(other) == without_digits(name)) {
            alike.push_back(&content);
        }
    }
    return alike.size() == 1 ? alike.front() : nullptr;
}

std::vector<std::string> ExpectedOutput::unchecked() const {
    std::vector<std::string> names;
    for (const auto& [name, content] : runs_.at(0)) {
        const Versions versions = versions_of(name);
        if (names.size() < 5 && !name.empty() &&
            (versions.empty() || (is_binary(content) && !have_one_size(versions)))) {
            names.push_back(name);
        }
    }
    return names;
}

std::vector<std::string_view> ExpectedOutput::versions_of(const std::string& name) const {
    Versions versions;
    for (const Files& run : runs_) {
        const std::string* content = file_in(run, name);
        if (content == nullptr) {
            return {};
        }
        versions.emplace_back(*content);
    }
    return versions;
}

std::optional<std::string> ExpectedOutput::difference(const Files& output) const {
    for (const auto& [name, content] : runs_.at(0)) {
        const Versions versions = versions_of(name);
        if (versions.empty()) {
            continue;
        }
        const std::string* found = file_in(output, name);
        const std::optional<std::string> difference =
            found == nullptr                      ? "is not written"
            : *found == content                   ? std::nullopt
            : is_binary(content) && !name.empty() ? data_difference(*found, versions, tolerance_)
                                                  : text_difference(*found, versions, tolerance_);
        if (difference) {
            return (name.empty() ? "the output" : name) + " " + *difference;
        }
    }
    return std::nullopt;
}

bool ExpectedOutput::has_results() const {
    return std::ranges::any_of(runs_.at(0), [this](const auto& file) {
        const Versions versions = versions_of(file.first);
        if (versions.empty() || is_binary(file.second)) {
            return !versions.empty();
        }
        OutputLines lines = read_lines(file.second);
        keep_steady(lines, versions, tolerance_);
        return std::ranges::any_of(lines, [](const auto& entry) {
            return entry.second.is_steady &&
                   std::ranges::count(entry.second.columns, false, &Column::is_left_out) > 0;
        });
    });
}

} // namespace crosstune::regions
