#include "tuner/exchange/spelling.hpp"

#include "system/text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <memory>

namespace crosstune::exchange {
namespace {

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

utf8proc_int32_t with_plain_space(utf8proc_int32_t character, void* /*context*/) {
    return utf8proc_category(character) == UTF8PROC_CATEGORY_ZS ? ' ' : character;
}

std::optional<std::string> normalised(std::string_view text, int options) {
    utf8proc_uint8_t* bytes = nullptr;
    const utf8proc_ssize_t size = utf8proc_map_custom(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
        static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_IGNORE |
                                       options),
        with_plain_space, nullptr);
    const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owned(bytes, std::free);
    return size < 0 ? std::nullopt : std::optional(std::string(bytes, bytes + size));
}

/// Without the digits that only single precision, or a sum such as 0.1 + 0.2, gave it.
Value number_key(double number) {
    if (const auto whole = as_whole(number)) {
        return *whole;
    }
    const bool is_single = std::abs(number) <= std::numeric_limits<float>::max() &&
                           static_cast<float>(number) == number;
    const std::string digits =
        is_single ? fmt::format("{}", static_cast<float>(number)) : fmt::format("{:.14g}", number);
    return whole_if_possible(parse_real(digits).value_or(number));
}

Value text_key(const std::string& text) {
    if (const auto integer = parse_integer(text)) {
        return *integer;
    }
    // An integer beyond 64 bits would lose digits.
    if (const auto real = parse_real(text); real && std::abs(*real) < 0x1p53) {
        return number_key(*real);
    }
    const std::string word = lower_case(text);
    if (contains(std::array{"true", "yes", "on"}, word)) {
        return std::int64_t{1};
    }
    if (contains(std::array{"false", "no", "off"}, word)) {
        return std::int64_t{0};
    }
    if ((text.starts_with('(') && text.ends_with(')')) ||
        (text.starts_with('[') && text.ends_with(']'))) {
        std::vector<std::string> items = split(text.substr(1, text.size() - 2), ',');
        std::ranges::transform(items, items.begin(), trim);
        return '[' + join(items, ",") + ']';
    }
    return word == "none" || word == "null" ? "null" : text;
}

} // namespace

bool is_utf8(std::string_view text) { return is_ascii(text) || normalised(text, 0); }

std::string plain_text(std::string_view text) {
    return is_ascii(text) ? std::string(text) : normalised(text, 0).value_or(std::string(text));
}

std::string plain_name(std::string_view name) {
    std::string plain;
    for (const char c : plain_text(name)) {
        if (c != ' ' && c != '\t' && c != '\r' && c != '\n' && c != '\0') {
            plain += c;
        } else if (!plain.empty() && plain.back() != ' ') {
            plain += ' ';
        }
    }
    plain.resize(plain.size() - (plain.ends_with(' ') ? 1 : 0));
    return plain;
}

std::string name_key(std::string_view name) {
    constexpr int folding = UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_LUMP;
    return plain_name(lower_case(is_ascii(name)
                                     ? std::string(name)
                                     : normalised(name, folding).value_or(std::string(name))));
}

std::optional<std::int64_t> as_whole(double number) {
    const bool is_whole = std::abs(number) < 0x1p53 && number == std::trunc(number);
    return is_whole ? std::optional(static_cast<std::int64_t>(number)) : std::nullopt;
}

Value whole_if_possible(double number) {
    const auto whole = as_whole(number);
    return whole ? Value(*whole) : Value(number);
}

Value value_key(const Value& value) {
    if (const auto* text = std::get_if<std::string>(&value)) {
        return text_key(plain_name(*text));
    }
    if (const auto* real = std::get_if<double>(&value)) {
        return number_key(*real);
    }
    if (const auto* flag = std::get_if<bool>(&value)) {
        return std::int64_t{*flag ? 1 : 0};
    }
    return value;
}

} // namespace crosstune::exchange
