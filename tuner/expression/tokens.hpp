#pragma once

#include "schema/value.hpp"

#include <vector>

namespace crosstune::expression {

struct Token {
    enum class Kind : std::uint8_t { literal, word, symbol, end };

    Kind kind = Kind::end;
    std::string text;
    Value literal;
    std::size_t column = 0;
};

/// The last token is `end`. Throws InputError.
std::vector<Token> tokenize(std::string_view text);

} // namespace crosstune::expression
