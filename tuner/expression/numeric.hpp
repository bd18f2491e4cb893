// The fast way to evaluate an expression millions of times.
#pragma once

#include "tuner/expression/syntax.hpp"

namespace crosstune::expression {

/// A value as `NumericForm` takes it: NaN unless a double holds it exactly.
double numeric_value(const Value& value);

/// An expression over doubles alone. It agrees with `Expression` wherever it answers, and gives NaN
/// for all else: strings, lists, faults and integers beyond 2^53.
class NumericForm {
public:
    explicit NumericForm(const Node& root);

    double operator()(const double* names) const { return value(steps_.front(), names); }

private:
    struct Step {
        Op op = Op::literal;
        /// In a comparison, the operator between this operand and the one before.
        Op link = Op::equal;
        /// The operands lie side by side. For a name, `first` is its slot.
        std::uint32_t first = 0;
        std::uint32_t count = 0;
        double literal = 0;
    };

    void compile(const Node& node, std::size_t at);
    double operand(const Step& step, std::uint32_t i, const double* names) const;
    double value(const Step& step, const double* names) const;
    double chain(const Step& step, const double* names) const;
    double short_circuit(const Step& step, const double* names) const;
    double extreme(const Step& step, const double* names) const;

    std::vector<Step> steps_;
};

/// The slots of the names that it uses, ascending.
std::vector<std::size_t> names_used(const Node& root);

} // namespace crosstune::expression
