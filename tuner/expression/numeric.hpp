// The fast way to evaluate an expression millions of times.
#pragma once

#include "tuner/expression/syntax.hpp"

#include <array>

namespace crosstune::expression {

/// A value as `NumericExpression` takes it: NaN unless a double holds it exactly.
double numeric_value(const Value& value);

/// An expression over doubles alone. It agrees with `Expression` wherever it answers, and gives NaN
/// for all else: strings, lists, faults and integers beyond 2^53.
class NumericExpression {
public:
    explicit NumericExpression(const Node& root);

    /// It recomputes only what depends on the first name that has changed, or on a later one.
    double operator()(const double* names);

private:
    struct Step {
        /// One more than the last slot that it depends on.
        std::size_t level;
        std::uint32_t result;
        Op op;
        std::array<std::uint32_t, 3> operands;
    };
    struct Input {
        std::size_t slot;
        std::uint32_t cell;
        /// The first step that can depend on it.
        std::size_t first_step = 0;
    };

    /// Each returns the cell that will hold the result.
    std::uint32_t compile(const Node& node);
    std::uint32_t compile_chain(const Node& node);
    std::uint32_t add_cell(double value, std::size_t level);
    std::uint32_t add_step(Op op, std::uint32_t a, std::uint32_t b, std::uint32_t c = 0);
    void run_from(std::size_t first_step);

    std::vector<double> cells_;
    std::vector<std::size_t> levels_;
    /// Both in the order of their slots.
    std::vector<Input> inputs_;
    std::vector<Step> steps_;
    std::uint32_t result_ = 0;
};

/// The slots of the names that it uses, ascending.
std::vector<std::size_t> names_used(const Node& root);

} // namespace crosstune::expression
