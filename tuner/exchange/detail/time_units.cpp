#include "tuner/exchange/detail/time_units.hpp"

#include "system/text.hpp"

#include <array>

namespace crosstune::exchange {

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

} // namespace crosstune::exchange
