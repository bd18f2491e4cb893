#include "tuner/exchange/detail/times.hpp"

#include "system/text.hpp"

#include <fmt/core.h>

#include <array>
#include <chrono>

namespace crosstune::exchange {
namespace {

namespace chrono = std::chrono;

/// Takes a text apart from the left. After a mismatch, `failed` stays set.
struct Cursor {
    std::string_view rest;
    bool failed = false;

    [[nodiscard]] bool at_digit() const {
        return !rest.empty() && rest[0] >= '0' && rest[0] <= '9';
    }

    bool skip(std::string_view text) {
        const bool found = rest.starts_with(text);
        rest.remove_prefix(found ? text.size() : 0);
        return found;
    }

    void expect(std::string_view text) { failed = !skip(text) || failed; }

    int number(int digits, int largest) {
        int value = 0;
        for (; digits > 0 && at_digit(); --digits) {
            value = value * 10 + (rest[0] - '0');
            rest.remove_prefix(1);
        }
        failed = failed || digits > 0 || value > largest;
        return value;
    }
};

chrono::milliseconds read_time_of_day(Cursor& cursor) {
    chrono::milliseconds time = chrono::hours(cursor.number(2, 23));
    cursor.expect(":");
    time += chrono::minutes(cursor.number(2, 59));
    if (cursor.skip(":")) {
        time += chrono::seconds(cursor.number(2, 60));
    }
    if (cursor.skip(".")) {
        for (int weight = 100; cursor.at_digit(); weight /= 10) {
            time += chrono::milliseconds(weight * cursor.number(1, 9));
        }
    }
    return time;
}

chrono::minutes read_zone(Cursor& cursor) {
    cursor.skip(" ");
    const bool west = cursor.skip("-");
    if (!west && !cursor.skip("+")) {
        cursor.skip(cursor.rest == "Z" ? "Z" : "UTC");
        return {};
    }
    chrono::minutes offset = chrono::hours(cursor.number(2, 23));
    if (cursor.skip(":") || cursor.at_digit()) {
        offset += chrono::minutes(cursor.number(2, 59));
    }
    return west ? -offset : offset;
}

} // namespace

std::optional<TimeUnit> parse_time_unit(std::string_view text) {
    struct Spelling {
        std::string_view text;
        TimeUnit unit;
    };
    // "milisecond" is how the public T4 files have it. The two mu signs are different characters.
    static constexpr std::array<Spelling, 15> spellings{{{"ms", milliseconds},
                                                         {"ns", nanoseconds},
                                                         {"us", microseconds},
                                                         {"s", seconds},
                                                         {"\u00B5s", microseconds},
                                                         {"\u03BCs", microseconds},
                                                         {"nsec", nanoseconds},
                                                         {"usec", microseconds},
                                                         {"msec", milliseconds},
                                                         {"sec", seconds},
                                                         {"nanosecond", nanoseconds},
                                                         {"microsecond", microseconds},
                                                         {"millisecond", milliseconds},
                                                         {"milisecond", milliseconds},
                                                         {"second", seconds}}};
    std::string word = lower_case(trim(text));
    if (word.size() > 3 && word.ends_with('s')) {
        word.pop_back();
    }
    for (const Spelling& spelling : spellings) {
        if (spelling.text == word) {
            return spelling.unit;
        }
    }
    return std::nullopt;
}

std::optional<std::int64_t> parse_timestamp(std::string_view text) {
    Cursor cursor{text};
    const chrono::year year(cursor.number(4, 9999));
    cursor.expect("-");
    const int month = cursor.number(2, 12);
    cursor.expect("-");
    const chrono::year_month_day date = year / month / cursor.number(2, 31);
    chrono::milliseconds time{};
    if (cursor.skip("T") || cursor.skip(" ")) {
        time = read_time_of_day(cursor);
        time -= read_zone(cursor);
    }
    if (cursor.failed || !cursor.rest.empty() || !date.ok()) {
        return std::nullopt;
    }
    return (chrono::sys_days(date).time_since_epoch() + time).count();
}

std::string exact_timestamp_text(std::int64_t time_ms) {
    const chrono::sys_time<chrono::milliseconds> moment{chrono::milliseconds(time_ms)};
    const auto day = chrono::floor<chrono::days>(moment);
    const chrono::year_month_day date(day);
    const chrono::hh_mm_ss time(moment - day);
    return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}+00:00",
                       static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                       static_cast<unsigned>(date.day()), time.hours().count(),
                       time.minutes().count(), time.seconds().count(), time.subseconds().count());
}

} // namespace crosstune::exchange
