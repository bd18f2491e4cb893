#include "tuner/exchange/csv/csv_number.hpp"

#include "system/text.hpp"

#include <algorithm>

namespace crosstune::exchange {
namespace {

bool is_digits(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

std::string in_ascii(std::string_view cell) {
    std::string text(cell);
    for (const auto& [typeset, plain] : {std::pair<std::string_view, const char*>{"\u00a0", " "},
                                         {"\u202f", " "},
                                         {"\u2009", " "},
                                         {"\u2019", "'"},
                                         {"\u2212", "-"}}) {
        for (std::size_t at = 0; (at = text.find(typeset, at)) != std::string::npos;) {
            text.replace(at, typeset.size(), plain);
        }
    }
    return trim(text);
}

/// The digits before the decimal mark, if they are ungrouped or grouped properly.
std::optional<std::string> ungrouped(std::string_view whole, char group_mark) {
    const std::size_t first = whole.find_first_not_of("0123456789");
    if (first == std::string_view::npos) {
        return std::string(whole);
    }
    const char mark = whole[first];
    if ((mark != group_mark && mark != ' ' && mark != '\'') || first == 0 || first > 3 ||
        whole.front() == '0') {
        return std::nullopt;
    }
    const std::vector<std::string> groups = split(whole, mark);
    for (std::size_t i = 1; i < groups.size(); ++i) {
        // India groups by two above the thousands.
        const bool is_pair = mark == ',' && groups[i].size() == 2 && i + 1 < groups.size();
        if (!is_digits(groups[i]) || (groups[i].size() != 3 && !is_pair)) {
            return std::nullopt;
        }
    }
    return join(groups, "");
}

std::optional<double> read_with(std::string_view text, char decimal_mark, char group_mark) {
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
    const std::string_view digits = text.substr(0, text.find_first_of("eE"));
    const std::string_view exponent = text.substr(digits.size());
    const std::string_view whole = digits.substr(0, digits.find(decimal_mark));
    const std::string_view fraction = digits.substr(std::min(whole.size() + 1, digits.size()));
    const std::optional<std::string> plain = ungrouped(whole, group_mark);
    if (!plain || !is_digits(fraction) || (!exponent.empty() && !is_digits(whole))) {
        return std::nullopt;
    }
    return parse_real((negative ? "-" : "") + *plain + "." + std::string(fraction) +
                      std::string(exponent));
}

} // namespace

NumberReadings read_number(std::string_view cell) {
    constexpr std::size_t longest_number = 400;
    if (cell.size() > longest_number) {
        return {};
    }
    const std::string text = in_ascii(cell);
    return {read_with(text, '.', ','), read_with(text, ',', '.')};
}

} // namespace crosstune::exchange
