#include "tuner/analysis/scores/dates.hpp"

#include "system/dates.hpp"
#include "system/text.hpp"

#include <algorithm>

namespace crosstune::analysis {
namespace {

/// Year, month, day, hour, minute, second.
using DateParts = std::vector<std::int64_t>;

/// Only the order matters, so any groups of digits will do: `24:00` and `0930` are times too.
std::optional<DateParts> date_parts(std::string_view text, bool day_first) {
    if (text.find_first_not_of("0123456789-/.:+ TZ") != std::string_view::npos) {
        return std::nullopt;
    }
    std::string spaced(text);
    std::ranges::replace_if(spaced, [](char c) { return c < '0' || c > '9'; }, ' ');
    DateParts parts;
    for (const std::string& digits : split(spaced, ' ')) {
        if (const auto number = parse_integer(digits)) {
            parts.push_back(*number);
        }
    }
    parts.resize(6);
    if (parts[0] < 1000) {
        std::swap(parts[0], parts[2]);
        const bool is_dotted = contains(text.substr(0, 3), '.');
        if (!day_first && !is_dotted) {
            std::swap(parts[1], parts[2]);
        }
    }
    const bool is_date =
        parts[0] >= 1000 && parts[1] >= 1 && parts[1] <= 12 && parts[2] >= 1 && parts[2] <= 31;
    return is_date ? std::optional(parts) : std::nullopt;
}

} // namespace

std::optional<std::strong_ordering> compare_dates(std::string_view a, std::string_view b) {
    const auto exact_a = parse_timestamp(a);
    const auto exact_b = parse_timestamp(b);
    if (exact_a && exact_b) {
        return *exact_a <=> *exact_b;
    }
    std::optional<std::strong_ordering> order;
    for (const bool day_first : {true, false}) {
        const std::optional<DateParts> first = date_parts(a, day_first);
        const std::optional<DateParts> second = date_parts(b, day_first);
        if (first && second) {
            if (order && *order != (*first <=> *second)) {
                return std::nullopt;
            }
            order = *first <=> *second;
        }
    }
    return order;
}

} // namespace crosstune::analysis
