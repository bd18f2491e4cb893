#include "system/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>
#include <utility>

namespace crosstune::inline system {
namespace {

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
    const std::string digits = trim(text);
    Number number{};
    const char* end = digits.data() + digits.size();
    const auto result = std::from_chars(digits.data(), end, number);
    return result.ec == std::errc{} && result.ptr == end ? std::optional(number) : std::nullopt;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row.back();
}

} // namespace

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    return fmt::format("{}", fmt::join(parts, separator));
}

std::string join_last(std::vector<std::string> parts, std::string_view conjunction) {
    if (parts.size() < 2) {
        return join(parts);
    }
    const std::string last = std::move(parts.back());
    parts.pop_back();
    return fmt::format("{} {} {}", join(parts), conjunction, last);
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (std::size_t begin = 0; begin <= text.size();) {
        const std::size_t end = std::min(text.find(separator, begin), text.size());
        parts.emplace_back(text.substr(begin, end - begin));
        begin = end + 1;
    }
    return parts;
}

std::string trim(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    const std::size_t first = text.find_first_not_of(spaces);
    if (first == std::string_view::npos) {
        return {};
    }
    return std::string(text.substr(first, text.find_last_not_of(spaces) - first + 1));
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
    return lower;
}

std::string upper_case(std::string_view text) {
    std::string upper(text);
    std::ranges::transform(upper, upper.begin(), [](unsigned char c) { return std::toupper(c); });
    return upper;
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> phrases) {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) {
        return text.find(phrase) != std::string_view::npos;
    });
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
    return parse_number<std::int64_t>(text);
}

std::optional<double> parse_real(std::string_view text) { return parse_number<double>(text); }

bool is_identifier(std::string_view text) {
    return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
           std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) || c == '_'; });
}

std::string suggest(std::string_view given, const std::vector<std::string>& choices,
                    std::string_view plural) {
    if (choices.empty()) {
        return fmt::format("there are no {}", plural);
    }
    std::vector<std::size_t> distances;
    distances.reserve(choices.size());
    for (const std::string& choice : choices) {
        distances.push_back(edit_distance(lower_case(given.substr(0, 100)), lower_case(choice)));
    }
    const auto closest = std::ranges::min_element(distances);
    if (*closest <= (given.size() + 1) / 3 && std::ranges::count(distances, *closest) == 1) {
        return fmt::format(R"(did you mean "{}"?)", choices[closest - distances.begin()]);
    }
    return fmt::format("{} are {}", plural, join(choices));
}

std::string bytes_text(double bytes) {
    for (const char* unit : {"B", "KiB", "MiB", "GiB", "TiB"}) {
        if (bytes < 999.5) {
            return fmt::format("{:.3g} {}", bytes, unit);
        }
        bytes /= 1024;
    }
    return fmt::format("{:.3g} PiB", bytes);
}

std::string time_text(double time_ns) {
    double time = time_ns;
    for (const char* unit : {"ns", "us", "ms"}) {
        if (time < 999.5) {
            return fmt::format("{:.{}f} {}", time, time < 10 ? 2 : time < 100 ? 1 : 0, unit);
        }
        time /= 1000;
    }
    return fmt::format("{:.2f} s", time);
}

} // namespace crosstune::inline system
