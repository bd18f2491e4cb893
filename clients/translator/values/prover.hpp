// Shows that a polynomial is never negative, by putting bounds in place of what changes while a
// block runs. What is left is known when the block is entered.
#pragma once

#include "clients/translator/values/condition.hpp"
#include "clients/translator/values/polynomial.hpp"

namespace crosstune::translator {

/// `value` is at least 0, if all of `provided` are.
struct Fact {
    Polynomial value;
    std::vector<Polynomial> provided;
    /// From an `if` or a `?:`. Where such a fact is false, the code does not run.
    bool from_branch = false;
};
using Facts = std::vector<Fact>;

/// One of the values that a choice can have, and what is true when it has it.
struct Case {
    Polynomial value;
    Facts facts;
};

class Prover {
public:
    /// The value that a C expression has on entry. One text is one symbol.
    Polynomial on_entry(const std::string& text, bool never_negative = false);
    /// A value that may change while the block runs.
    Polynomial unknown();
    /// The number of a loop's finished iterations.
    Polynomial counter();
    Polynomial choice(std::vector<Case> cases);
    /// C's division, of values that are known on entry; 0 for a divisor of 0.
    Polynomial quotient(const Polynomial& dividend, const Polynomial& divisor);

    /// It holds wherever the symbol has a value.
    void learn(const Polynomial& symbol, Fact fact);
    /// A symbol's bounds are in terms of older ones, so a counter must follow its loop's limit.
    void make_newest(const Polynomial& symbol);

    [[nodiscard]] bool is_known_on_entry(const Polynomial& value) const;
    /// Whether only loops change it.
    [[nodiscard]] bool follows_loops(const Polynomial& value) const;
    /// Only for a value that is known on entry.
    [[nodiscard]] std::string text_of(const Polynomial& value) const;

    /// If the result holds on entry, the value is at least 0 wherever the facts hold.
    Condition never_negative(const Polynomial& value, const Facts& facts);

private:
    struct Symbol {
        /// Empty unless it is known on entry.
        std::string text;
        bool never_negative = false;
        bool is_counter = false;
        int age = 0;
        Facts facts;
        std::vector<Case> cases;
    };

    Polynomial add(Symbol symbol);
    /// Of those that are not known on entry, or -1.
    [[nodiscard]] int newest_in(const Polynomial& value) const;
    [[nodiscard]] bool is_plainly_positive(const Polynomial& value) const;

    Condition prove(const Polynomial& value, const Facts& facts);
    Condition prove_on_entry(const Polynomial& value, const Facts& facts) const;
    Condition prove_cases(const Polynomial& value, int symbol, const Facts& facts);
    Condition prove_by(const Polynomial& value, int symbol, const Fact& fact, const Facts& others);

    std::vector<Symbol> symbols_;
    std::map<std::string, int> by_text_;
    int clock_ = 0;
    int steps_left_ = 0;
};

} // namespace crosstune::translator
