#include "clients/translator/directive/source.hpp"

#include "system/errors.hpp"

#include <algorithm>
#include <cctype>

namespace crosstune::translator {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// The text with continued lines joined, and where each of its bytes came from.
struct Joined {
    std::string text;
    std::vector<std::size_t> origin;
};

Joined join_lines(std::string_view text) {
    Joined joined;
    for (std::size_t i = text.starts_with(byte_order_mark) ? 3 : 0; i < text.size(); ++i) {
        // Compilers allow blanks between the backslash and the end of the line.
        const std::size_t next = text[i] == '\\' ? text.find_first_not_of(" \t", i + 1) : npos;
        if (next != npos && (text[next] == '\n' || text[next] == '\r')) {
            i = text.substr(next, 2) == "\r\n" ? next + 1 : next;
            continue;
        }
        const bool lone_return = text[i] == '\r' && text.substr(i + 1, 1) != "\n";
        joined.text += lone_return ? '\n' : text[i];
        joined.origin.push_back(i);
    }
    return joined;
}

bool is_word_byte(unsigned char c) { return std::isalnum(c) || c == '_' || c == '$' || c >= 0x80; }
bool is_digit(unsigned char c) { return std::isdigit(c) != 0; }

std::size_t blank_length(std::string_view rest) {
    if (rest.starts_with("//")) {
        return std::min(rest.find('\n'), rest.size());
    }
    if (rest.starts_with("/*")) {
        const std::size_t close = rest.find("*/", 2);
        return close == npos ? rest.size() : close + 2;
    }
    return std::isspace(static_cast<unsigned char>(rest[0])) ? 1 : 0;
}

std::size_t number_length(std::string_view rest) {
    std::size_t i = 1;
    for (; i < rest.size(); ++i) {
        const bool sign = (rest[i] == '+' || rest[i] == '-') &&
                          std::string_view("eEpP").find(rest[i - 1]) != npos;
        const bool separator = rest[i] == '\'' && i + 1 < rest.size() && is_word_byte(rest[i + 1]);
        if (!is_word_byte(rest[i]) && rest[i] != '.' && !sign && !separator) {
            break;
        }
    }
    return i;
}

/// 0 if the quote is never closed, as in prose under `#if 0`.
std::size_t quoted_length(std::string_view rest) {
    for (std::size_t i = 1; i < rest.size() && rest[i] != '\n'; i += rest[i] == '\\' ? 2 : 1) {
        if (rest[i] == rest[0]) {
            return i + 1;
        }
    }
    return 0;
}

std::size_t raw_string_length(std::string_view rest, std::size_t quote) {
    const std::size_t open = rest.find('(', quote);
    const std::string end = ")" + std::string(rest.substr(quote + 1, open - quote - 1)) + '"';
    const std::size_t close = rest.find(end, open);
    return close == npos ? rest.size() : close + end.size();
}

std::pair<Token::Kind, std::size_t> next_token(std::string_view rest) {
    using enum Token::Kind;
    if (is_digit(rest[0]) || (rest.size() > 1 && rest[0] == '.' && is_digit(rest[1]))) {
        return {number, number_length(rest)};
    }
    if (is_word_byte(rest[0])) {
        const std::size_t length = std::ranges::find_if_not(rest, is_word_byte) - rest.begin();
        if (rest.substr(length, 1) == "\"" &&
            is_one_of(rest.substr(0, length), {"R", "LR", "uR", "UR", "u8R"})) {
            return {literal, raw_string_length(rest, length)};
        }
        return {word, length};
    }
    if ((rest[0] == '"' || rest[0] == '\'') && quoted_length(rest) > 0) {
        return {literal, quoted_length(rest)};
    }
    const bool pair =
        is_one_of(rest.substr(0, 2), {"::", "->", "++", "--", "##", "==", "!=", "<=", ">="});
    return {symbol, pair ? 2 : 1};
}

template <class Item>
std::span<const Item> starting_in(const std::vector<Item>& items, Range range) {
    const auto first = std::ranges::lower_bound(items, range.begin, {}, &Item::begin);
    return {first, std::ranges::lower_bound(first, items.end(), range.end, {}, &Item::begin)};
}

int bracket_nesting(const Token& token) {
    return static_cast<int>(is_one_of(token.text, {"(", "[", "{"})) -
           static_cast<int>(is_one_of(token.text, {")", "]", "}"}));
}

} // namespace

bool HashLine::starts_with(std::initializer_list<std::string_view> words) const {
    return tokens.size() >= words.size() && std::equal(words.begin(), words.end(), tokens.begin());
}

int HashLine::nesting() const {
    if (starts_with({"if"}) || starts_with({"ifdef"}) || starts_with({"ifndef"})) {
        return 1;
    }
    return starts_with({"endif"}) ? -1 : 0;
}

Source::Source(std::string file_name, std::string content)
    : name(std::move(file_name)), text(std::move(content)) {
    const Joined joined = join_lines(text);
    bool line_start = true;
    bool in_hash_line = false;
    for (std::size_t at = 0; at < joined.text.size();) {
        const std::string_view rest = std::string_view(joined.text).substr(at);
        if (rest[0] == '\n') {
            line_start = true;
            in_hash_line = false;
        }
        if (const std::size_t blank = blank_length(rest); blank > 0) {
            at += blank;
            continue;
        }
        const auto [kind, length] = next_token(rest);
        const Range range{joined.origin[at], joined.origin[at + length - 1] + 1};
        Token token{range, kind, std::string(rest.substr(0, length))};
        if (line_start && token == "#") {
            in_hash_line = true;
            lines.push_back({range, {}});
        } else if (in_hash_line) {
            lines.back().end = range.end;
            lines.back().tokens.push_back(std::move(token));
        } else {
            code.push_back(std::move(token));
        }
        line_start = false;
        at += length;
    }
}

Tokens Source::code_in(Range range) const { return starting_in(code, range); }

Tokens Source::code_from(std::size_t offset) const { return code_in({offset, text.size()}); }

std::span<const HashLine> Source::lines_in(Range range) const { return starting_in(lines, range); }

bool Source::is_member(const Token& token) const {
    return &token != code.data() && is_one_of((&token - 1)->text, {".", "->"});
}

std::size_t Source::line_of(std::size_t offset) const {
    return 1 + std::ranges::count(std::string_view(text).substr(0, offset), '\n');
}

std::string Source::place(std::size_t offset) const {
    const std::size_t line_start = std::string_view(text).substr(0, offset).rfind('\n') + 1;
    return name + ":" + std::to_string(line_of(offset)) + ":" +
           std::to_string(offset - line_start + 1);
}

void Source::refuse(std::size_t offset, const std::string& reason) const {
    throw InputError(place(offset) + ": " + reason);
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
    return std::ranges::find(choices, word) != choices.end();
}

std::size_t closing(Tokens tokens, std::size_t open) {
    int depth = 0;
    for (std::size_t i = open; i < tokens.size(); ++i) {
        if ((depth += bracket_nesting(tokens[i])) == 0) {
            return i;
        }
    }
    return tokens.size();
}

std::vector<Tokens> split_at(Tokens tokens, std::string_view separator) {
    std::vector<Tokens> parts;
    std::size_t start = 0;
    int open_choices = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (bracket_nesting(tokens[i]) > 0) {
            i = closing(tokens, i);
        } else if (tokens[i] == "?") {
            ++open_choices;
        } else if (tokens[i] == ":" && open_choices > 0) {
            --open_choices;
        } else if (tokens[i] == separator) {
            parts.push_back(tokens.subspan(start, i - start));
            start = i + 1;
        }
    }
    parts.push_back(tokens.subspan(start));
    return parts;
}

std::string spell(Tokens tokens) {
    std::string text;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        text += (i > 0 && tokens[i - 1].end != tokens[i].begin ? " " : "") + tokens[i].text;
    }
    return text;
}

const Token* find_name(Tokens tokens, std::string_view name) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i] == name && (i == 0 || !is_one_of(tokens[i - 1].text, {".", "->"}))) {
            return &tokens[i];
        }
    }
    return nullptr;
}

} // namespace crosstune::translator
