#include "tuner/expression/tokens.hpp"

#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace crosstune::expression {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

Token number(std::string_view rest, std::size_t column) {
    std::size_t length = 1;
    while (length < rest.size() &&
           (in_word(rest[length]) || rest[length] == '.' ||
            ((rest[length] == '-' || rest[length] == '+') && (rest[length - 1] | ' ') == 'e'))) {
        ++length;
    }
    const std::string text(rest.substr(0, length));
    std::string digits = text;
    std::erase(digits, '_');
    if (digits.find_first_not_of("0123456789") == std::string::npos) {
        if (const auto integer = parse_integer(digits)) {
            return {Token::Kind::literal, text, *integer, column};
        }
        throw InputError(text + " does not fit in 64 bits");
    }
    if (const auto real = parse_real(digits)) {
        return {Token::Kind::literal, text, *real, column};
    }
    throw InputError(fmt::format(R"("{}" at column {} is not a number)", text, column));
}

Token quoted(std::string_view rest, std::size_t column) {
    std::string content;
    for (std::size_t i = 1; i < rest.size(); ++i) {
        if (rest[i] == rest[0]) {
            return {Token::Kind::literal, std::string(rest.substr(0, i + 1)), content, column};
        }
        if (rest[i] == '\\' && i + 1 < rest.size() &&
            contains(std::string_view(R"(\'")"), rest[i + 1])) {
            ++i;
        }
        content += rest[i];
    }
    throw InputError(fmt::format("the string at column {} has no closing quote", column));
}

Token word(std::string_view rest, std::size_t column) {
    const std::string text(rest.begin(), std::ranges::find_if_not(rest, in_word));
    if (text == "True" || text == "true" || text == "False" || text == "false") {
        return {Token::Kind::literal, text, lower_case(text) == "true", column};
    }
    return {Token::Kind::word, text, {}, column};
}

Token symbol(std::string_view rest, std::size_t column) {
    const auto refuse = [&](std::string_view wrong, std::string_view right) {
        if (rest.starts_with(wrong)) {
            throw InputError(fmt::format(R"("{}" at column {}: write "{}", as in Python)", wrong,
                                         column, right));
        }
    };
    refuse("&&", "and");
    refuse("||", "or");
    for (const char* known :
         {"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "+", "-", "*", "/", "%",
          "<",  ">",  "(",  ")",  "[",  "]",  "{",  "}",  ",", "&", "|", "^", "~"}) {
        if (rest.starts_with(known)) {
            return {Token::Kind::symbol, known, {}, column};
        }
    }
    refuse("!", "not");
    refuse("=", "==");
    throw InputError(fmt::format("unexpected character at column {}", column));
}

} // namespace

std::vector<Token> tokenize(std::string_view text) {
    std::vector<Token> tokens;
    for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) != std::string::npos;
         at += tokens.back().text.size()) {
        const std::string_view rest = text.substr(at);
        if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
            tokens.push_back(number(rest, at + 1));
        } else if (rest[0] == '"' || rest[0] == '\'') {
            tokens.push_back(quoted(rest, at + 1));
        } else {
            tokens.push_back(in_word(rest[0]) ? word(rest, at + 1) : symbol(rest, at + 1));
        }
    }
    tokens.push_back({Token::Kind::end, "", {}, text.size() + 1});
    return tokens;
}

} // namespace crosstune::expression
