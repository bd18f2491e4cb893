#include "system/dates.hpp"

#include <fmt/chrono.h>

#include <chrono>
#include <cstring>
#include <ctime>

namespace crosstune::inline system {

std::int64_t now_ms() {
    const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::milliseconds>(since_epoch).count();
}

std::optional<std::int64_t> parse_timestamp(std::string_view text) {
    const std::string terminated(text);
    const char* rest = terminated.c_str();
    std::tm parts{};
    // strptime alone would take `1-2-3` for a date, so each field must have its whole width.
    const auto take = [&](const char* format, std::size_t width) {
        const char* end = ::strptime(rest, format, &parts);
        const bool is_whole = end != nullptr && end - rest == static_cast<std::ptrdiff_t>(width);
        rest = is_whole ? end : rest;
        return is_whole;
    };
    if (!take("%F", 10)) {
        return std::nullopt;
    }
    std::int64_t fraction_ms = 0;
    if (take("T%R", 6) || take(" %R", 6)) {
        take(":%S", 3);
        if (take(".", 1)) {
            for (std::int64_t weight = 100; *rest >= '0' && *rest <= '9'; weight /= 10) {
                fraction_ms += weight * (*rest++ - '0');
            }
        }
        take(" ", 1);
        if (!take("UTC", 3)) {
            take("%z", std::strlen(rest));
        }
    }
    namespace chrono = std::chrono;
    // Unlike timegm, this refuses 31 February.
    const auto date = chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
    const chrono::seconds zone(parts.tm_gmtoff);
    if (rest != terminated.c_str() + terminated.size() || !date.ok() ||
        chrono::abs(zone) >= chrono::days(1)) {
        return std::nullopt;
    }
    const auto time = chrono::sys_days(date) + chrono::hours(parts.tm_hour) +
                      chrono::minutes(parts.tm_min) + chrono::seconds(parts.tm_sec) - zone;
    return time.time_since_epoch().count() * 1000 + fraction_ms;
}

std::string timestamp_text(std::int64_t time_ms) {
    return fmt::format("{:%FT%T}Z", fmt::gmtime(time_ms / 1000));
}

std::string exact_timestamp_text(std::int64_t time_ms, std::string_view utc_suffix) {
    const auto seconds =
        std::chrono::floor<std::chrono::seconds>(std::chrono::milliseconds(time_ms)).count();
    return fmt::format("{:%FT%T}.{:03}{}", fmt::gmtime(seconds), time_ms - seconds * 1000,
                       utc_suffix);
}

} // namespace crosstune::inline system
