// The grammar of `#pragma acc transform`.
#pragma once

#include "clients/translator/directive/source.hpp"

namespace crosstune::translator {

/// `[start:length]`. An empty start is 0, and an empty length runs to the end of the dimension.
struct Section {
    Tokens start;
    Tokens length;
    /// False for `[i]`, which data clauses allow.
    bool has_colon = true;
};

struct Clause {
    enum class Kind : unsigned char { transpose, redim, expand };

    /// `redim-transpose` is a `redim` with a rule.
    Kind kind = Kind::transpose;
    Token array;
    std::vector<Section> sections;
    /// The lengths that `redim` cuts the section into.
    std::vector<Tokens> lengths;
    /// The dimensions, from 0, in their new order. Empty while `parameter` decides it.
    std::vector<std::size_t> order;
    /// The macro that gives the order, for `auto`.
    std::string parameter;

    /// The number of dimensions that the rule orders. An expanded struct's members are the last.
    [[nodiscard]] std::size_t rank() const;
};

bool is_directive(const HashLine& line);

/// An OpenMP or OpenACC directive with `collapse(auto)` or `tile(auto)`.
bool has_auto_clause(const HashLine& line);

/// The clauses refer to the line's tokens. Throws InputError.
std::vector<Clause> parse_directive(const Source& source, const HashLine& line);

/// Takes every `[...]` off the front of `tokens`.
std::vector<Section> take_sections(Tokens& tokens);

/// `2314` as dimensions from 0; empty unless it has each digit from 1 to `rank` once.
std::vector<std::size_t> order_from_digits(std::string_view digits, std::size_t rank);

/// Every order of `rank` dimensions as digits, the unchanged one first.
std::vector<std::string> all_orders(std::size_t rank);

} // namespace crosstune::translator
