// A C or C++ file as tokens, before preprocessing. libclang shows neither pragmas nor the code
// that `#if` skips, and the translator must see both.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace crosstune::translator {

/// Bytes of a file, from `begin` up to `end`.
struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] bool holds(std::size_t offset) const { return begin <= offset && offset < end; }
};

struct Token : Range {
    enum class Kind : unsigned char { word, number, literal, symbol };

    Kind kind = Kind::symbol;
    /// With continued lines joined.
    std::string text;

    bool operator==(std::string_view other) const { return text == other; }
    [[nodiscard]] bool is_word() const { return kind == Kind::word; }
};
using Tokens = std::span<const Token>;

/// A preprocessor line, from its `#` to its last token.
struct HashLine : Range {
    /// Those after the `#`.
    std::vector<Token> tokens;

    [[nodiscard]] bool starts_with(std::initializer_list<std::string_view> words) const;
    /// 1 for `#if` and its kin, -1 for `#endif`, else 0.
    [[nodiscard]] int nesting() const;
    /// `#else`, `#elif` and their kin.
    [[nodiscard]] bool starts_branch() const {
        return !tokens.empty() && tokens[0].text.starts_with("el");
    }
};

struct Source {
    Source(std::string file_name, std::string content);

    /// The tokens of `code` that start in the range.
    [[nodiscard]] Tokens code_in(Range range) const;
    [[nodiscard]] Tokens code_from(std::size_t offset) const;
    [[nodiscard]] std::span<const HashLine> lines_in(Range range) const;
    /// Whether `.` or `->` comes before this token of `code`.
    [[nodiscard]] bool is_member(const Token& token) const;

    [[nodiscard]] std::size_t line_of(std::size_t offset) const;
    /// `name:line:column`
    [[nodiscard]] std::string place(std::size_t offset) const;
    /// Throws InputError.
    [[noreturn]] void refuse(std::size_t offset, const std::string& reason) const;

    std::string name;
    std::string text;
    /// Without comments and preprocessor lines.
    std::vector<Token> code;
    std::vector<HashLine> lines;
};

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices);

/// The position of the bracket that closes `tokens[open]`, or `tokens.size()`.
std::size_t closing(Tokens tokens, std::size_t open);

/// Splits at each `separator` outside brackets. The colon of `a ? b : c` separates nothing.
std::vector<Tokens> split_at(Tokens tokens, std::string_view separator);

/// On one line, without comments.
std::string spell(Tokens tokens);

/// The first token that is `name`, other than as a member; or null.
const Token* find_name(Tokens tokens, std::string_view name);

} // namespace crosstune::translator
