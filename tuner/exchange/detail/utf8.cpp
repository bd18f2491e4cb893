#include "tuner/exchange/detail/utf8.hpp"

#include <array>
#include <bit>

namespace crosstune::exchange {

bool is_utf8(std::string_view text) {
    constexpr std::array<unsigned, 5> lowest_by_length{0, 0, 0x80, 0x800, 0x10000};
    for (std::size_t at = 0; at < text.size();) {
        const unsigned char first = text[at++];
        const int length = std::countl_one(first);
        if (length == 0) {
            continue;
        }
        if (length == 1 || length > 4) {
            return false;
        }
        unsigned code = first & (0x7FU >> length);
        for (int i = 1; i < length; ++i, ++at) {
            if (at == text.size() || (text[at] & 0xC0) != 0x80) {
                return false;
            }
            code = code << 6 | (text[at] & 0x3F);
        }
        if (code < lowest_by_length.at(length) || code > 0x10FFFF ||
            (code >= 0xD800 && code < 0xE000)) {
            return false;
        }
    }
    return true;
}

} // namespace crosstune::exchange
