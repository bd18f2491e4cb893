// The user's macros, with every definition, whichever `#if` it is under. A translation is compiled
// with other options than it was made with, a sweep's for one, and must hold for those too.
#pragma once

#include "clients/translator/directive/source.hpp"

#include <map>
#include <optional>
#include <set>

namespace crosstune::translator {

class Macros {
public:
    void add(const Source& source);

    [[nodiscard]] bool defines(const std::string& name) const;
    [[nodiscard]] bool has_several_definitions(const std::string& name) const;

    /// Whether options can change no more of what the word expands to than the values of numbers.
    [[nodiscard]] bool has_one_definition(const std::string& word) const;
    /// Whether no operator beside the word can bind to a part of what it expands to.
    [[nodiscard]] bool is_one_operand(const std::string& word) const;

    /// Every token, other than parameters and members, that the word could expand to.
    [[nodiscard]] std::vector<Token> reach(const std::string& word) const;
    [[nodiscard]] bool can_yield(const std::string& word,
                                 std::initializer_list<std::string_view> any) const;

    /// The value of integer arithmetic on numbers and on macros that no option can change.
    [[nodiscard]] std::optional<long> constant(Tokens expression) const;
    /// The expression modulo `divisor`, if its form shows that: 2 for `4 * (i + n) + 6` and 4.
    [[nodiscard]] std::optional<long> remainder(Tokens expression, long divisor) const;

private:
    struct Definition {
        std::vector<Token> body;
        bool takes_arguments = false;
        bool conditional = false;
    };

    /// A macro that is not a plain constant of the file becomes a token that nothing accepts.
    [[nodiscard]] std::vector<Token> expand(Tokens tokens, int depth = 0) const;

    std::map<std::string, std::vector<Definition>> definitions_;
    /// Those that an `#if` asks about, so that an option may define them first.
    std::set<std::string> tested_;
};

} // namespace crosstune::translator
