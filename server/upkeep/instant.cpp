#include "server/upkeep/instant.hpp"

#include "system/dates.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::upkeep {
namespace {

std::optional<std::int64_t> age_ms(std::string_view text) {
    constexpr double oldest_s = 1e11;
    for (const auto& [unit, seconds] :
         {std::pair{'d', 86400.0}, {'h', 3600.0}, {'m', 60.0}, {'s', 1.0}}) {
        const auto amount =
            text.ends_with(unit) ? parse_real(text.substr(0, text.size() - 1)) : std::nullopt;
        if (amount && *amount >= 0 && *amount * seconds < oldest_s) {
            return static_cast<std::int64_t>(*amount * seconds * 1000);
        }
    }
    return std::nullopt;
}

std::optional<std::int64_t> date_ms(std::string text) {
    if (text.ends_with('Z')) {
        text.pop_back();
    }
    // Only the start of a timestamp as it is printed: no other zone, and no fraction.
    const auto time_ms = parse_timestamp(text);
    return time_ms && timestamp_text(*time_ms).starts_with(text) ? time_ms : std::nullopt;
}

} // namespace

std::int64_t parse_instant(const std::string& place, const std::string& text, std::int64_t now_ms) {
    if (const auto age = age_ms(text)) {
        return now_ms - *age;
    }
    if (const auto date = date_ms(text)) {
        return *date;
    }
    throw InputError(fmt::format(R"({}: "{}" is not a date (2026-01-31), a time in UTC )"
                                 "(2026-01-31T14:00) or an age (90d, 12h, 30m)",
                                 place, text));
}

} // namespace crosstune::upkeep
