#include "tuner/exchange/detail/time_units.hpp"

#include "system/text.hpp"
#include "tuner/exchange/measure.hpp"

#include <array>
#include <utility>

namespace crosstune::exchange {

std::optional<TimeUnit> parse_time_unit(std::string_view text) {
    // "milisecond" is how the public T4 files have it. The two mu signs are different characters.
    static constexpr std::array spellings{
        std::pair{"ms msec millisecond milisecond", milliseconds},
        std::pair{"ns nsec nanosecond", nanoseconds},
        std::pair{"us \u00B5s \u03BCs usec microsecond", microseconds},
        std::pair{"s sec second", seconds}};
    std::string word = lower_case(trim(text));
    if (word.size() > 3 && word.ends_with('s')) {
        word.pop_back();
    }
    for (const auto& [words, unit] : spellings) {
        if (is_one_of(word, words)) {
            return unit;
        }
    }
    return std::nullopt;
}

} // namespace crosstune::exchange
