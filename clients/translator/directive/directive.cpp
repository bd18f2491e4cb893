#include "clients/translator/directive/directive.hpp"

#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::translator {
namespace {

/// An order is written as one digit for each dimension.
constexpr std::size_t most_dimensions = 9;
/// 720 orders.
constexpr std::size_t most_tuned_dimensions = 6;

std::string unchanged_order(std::size_t rank) { return std::string("123456789").substr(0, rank); }

bool take(Tokens& tokens, std::string_view text) {
    const bool found = !tokens.empty() && tokens[0] == text;
    tokens = tokens.subspan(found ? 1 : 0);
    return found;
}

/// What the brackets at the front hold, if they are there and closed.
std::optional<Tokens> take_bracketed(Tokens& tokens, std::string_view open) {
    if (tokens.empty() || tokens[0] != open || closing(tokens, 0) == tokens.size()) {
        return std::nullopt;
    }
    const Tokens inside = tokens.subspan(1, closing(tokens, 0) - 1);
    tokens = tokens.subspan(inside.size() + 2);
    return inside;
}

/// Reads what is between one clause's parentheses.
class ClauseReader {
public:
    ClauseReader(const Source& source, Tokens inside, std::size_t end)
        : source_(source), rest_(inside), end_(end) {}

    Clause read(const std::string& name) {
        if (rest_.empty() || !rest_[0].is_word()) {
            refuse("expected the name of an array");
        }
        clause_.kind = name == "transpose" ? Clause::Kind::transpose
                       : name == "expand"  ? Clause::Kind::expand
                                           : Clause::Kind::redim;
        clause_.array = rest_[0];
        rest_ = rest_.subspan(1);
        read_sections();
        if (clause_.kind == Clause::Kind::redim) {
            read_lengths();
        }
        if (clause_.rank() > most_dimensions) {
            source_.refuse(clause_.array.begin, "an array can have at most 9 dimensions");
        }
        if (name.ends_with("transpose") || (name == "expand" && !rest_.empty())) {
            read_rule();
        } else {
            clause_.order = order_from_digits(unchanged_order(clause_.rank()), clause_.rank());
        }
        if (!rest_.empty()) {
            refuse(name == "redim" ? "redim takes no rule; use redim-transpose"
                                   : "expected \")\": a clause takes one array");
        }
        return clause_;
    }

private:
    [[noreturn]] void refuse(const std::string& reason) const {
        source_.refuse(rest_.empty() ? end_ : rest_[0].begin, reason);
    }

    bool take_separator() { return take(rest_, "::") || take(rest_, ","); }

    void read_sections() {
        if (!rest_.empty() && is_one_of(rest_[0].text, {".", "->"})) {
            refuse("a member cannot be transformed; point a local variable at it, and name that");
        }
        do {
            for (const Section& section : take_sections(rest_)) {
                if (!section.has_colon) {
                    source_.refuse(section.start[0].begin, "expected [start:length]");
                }
                clause_.sections.push_back(section);
            }
        } while (take(rest_, ":"));
        if (clause_.sections.empty()) {
            refuse("expected [start:length] for each dimension of " + clause_.array.text);
        }
    }

    void read_lengths() {
        if (clause_.sections.size() != 1) {
            source_.refuse(clause_.array.begin, "redim takes an array of one dimension");
        }
        const auto list = take_separator() ? take_bracketed(rest_, "[") : std::nullopt;
        clause_.lengths = split_at(list.value_or(Tokens()), ",");
        if (std::ranges::any_of(clause_.lengths, &Tokens::empty)) {
            refuse("expected the new lengths, as in ::[ny,nx]");
        }
    }

    void read_rule() {
        if (!take_separator() || rest_.empty() || !is_one_of(rest_[0].text, {"[", "auto"})) {
            refuse("expected a rule, as in ::[2,1] or ::auto");
        }
        const std::size_t start = rest_[0].begin;
        auto list = take_bracketed(rest_, "[");
        if (Tokens& words = list ? *list : rest_; take(words, "auto")) {
            read_parameter(words, start);
            if (list && !list->empty()) {
                source_.refuse(start, "auto stands for the whole rule");
            }
            return;
        }
        std::string digits;
        for (const Tokens item : split_at(list.value_or(Tokens()), ",")) {
            digits += spell(item).size() == 1 ? spell(item) : "?";
        }
        clause_.order = order_from_digits(digits, clause_.rank());
        if (clause_.order.empty()) {
            source_.refuse(start, fmt::format("the rule [{}] is not a permutation of 1 to {}",
                                              spell(list.value_or(Tokens())), clause_.rank()));
        }
    }

    void read_parameter(Tokens& words, std::size_t start) {
        const auto name = take_bracketed(words, "(");
        clause_.parameter = name ? spell(*name) : "layout_" + clause_.array.text;
        if (!is_identifier(clause_.parameter)) {
            source_.refuse(start, "expected a parameter's name, as in auto(ORDER)");
        }
        if (clause_.rank() > most_tuned_dimensions) {
            source_.refuse(start, "auto takes at most 6 dimensions");
        }
    }

    const Source& source_;
    Tokens rest_;
    std::size_t end_;
    Clause clause_;
};

Clause take_clause(const Source& source, Tokens& rest) {
    const Token& first = rest[0];
    rest = rest.subspan(1);
    std::string name = first == "redim_transpose" ? "redim-transpose" : first.text;
    if (rest.size() > 1 && rest[0] == "-") {
        name += "-" + rest[1].text;
        rest = rest.subspan(2);
    }
    const std::vector<std::string> names{"transpose", "redim", "expand", "redim-transpose"};
    if (!contains(names, name)) {
        source.refuse(first.begin, fmt::format(R"(unknown clause "{}" ({}))", name,
                                               suggest(name, names, "clauses")));
    }
    const auto inside = take_bracketed(rest, "(");
    if (!inside) {
        source.refuse(first.begin, name + " needs an array between matching parentheses");
    }
    return ClauseReader(source, *inside, (inside->data() + inside->size())->begin).read(name);
}

} // namespace

std::size_t Clause::rank() const {
    return kind == Kind::redim ? lengths.size() : sections.size() + (kind == Kind::expand ? 1 : 0);
}

bool has_auto_clause(const HashLine& line) {
    const std::vector<Token>& tokens = line.tokens;
    for (std::size_t i = 2; i + 2 < tokens.size(); ++i) {
        if (is_one_of(tokens[i].text, {"collapse", "tile"}) && tokens[i + 1] == "(" &&
            tokens[i + 2] == "auto") {
            return line.starts_with({"pragma", "omp"}) || line.starts_with({"pragma", "acc"});
        }
    }
    return false;
}

bool is_directive(const HashLine& line) { return line.starts_with({"pragma", "acc", "transform"}); }

std::vector<Clause> parse_directive(const Source& source, const HashLine& line) {
    std::vector<Clause> clauses;
    for (Tokens rest = Tokens(line.tokens).subspan(3); !rest.empty(); take(rest, ",")) {
        Clause clause = take_clause(source, rest);
        for (const Clause& earlier : clauses) {
            if (earlier.array.text == clause.array.text) {
                source.refuse(clause.array.begin, clause.array.text +
                                                      " is in two clauses; to reorder it too, use "
                                                      "redim-transpose, or give expand a rule");
            }
        }
        clauses.push_back(std::move(clause));
    }
    if (clauses.empty()) {
        source.refuse(line.begin, "the directive has no clause");
    }
    return clauses;
}

std::vector<Section> take_sections(Tokens& tokens) {
    std::vector<Section> sections;
    while (const auto inside = take_bracketed(tokens, "[")) {
        const std::vector<Tokens> parts = split_at(*inside, ":");
        sections.push_back(parts.size() == 2 ? Section{parts[0], parts[1]}
                                             : Section{*inside, {}, inside->empty()});
    }
    return sections;
}

std::vector<std::size_t> order_from_digits(std::string_view digits, std::size_t rank) {
    std::vector<std::size_t> order;
    if (std::ranges::is_permutation(digits, unchanged_order(rank))) {
        for (const char digit : digits) {
            order.push_back(digit - '1');
        }
    }
    return order;
}

std::vector<std::string> all_orders(std::size_t rank) {
    std::vector<std::string> orders;
    std::string digits = unchanged_order(rank);
    do {
        orders.push_back(digits);
    } while (std::ranges::next_permutation(digits).found);
    return orders;
}

} // namespace crosstune::translator
