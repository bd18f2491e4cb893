// The parsed form of an expression.
#pragma once

#include "tuner/expression/expression.hpp"

namespace crosstune::expression {

enum class Op : std::uint8_t {
    // clang-format off
    literal, name, local, list, comprehension, subscript,
    negate, plus, invert, logical_not, logical_and, logical_or, conditional, comparison,
    add, subtract, multiply, divide, floor_divide, modulo, power,
    bit_and, bit_or, bit_xor, shift_left, shift_right,
    equal, not_equal, less, less_equal, greater, greater_equal, in, not_in,
    min, max, abs, len, range, to_list, to_int, to_float, ceil, floor,
    // clang-format on
};

struct Node {
    Op op = Op::literal;
    /// conditional: then, condition, else. comprehension: item, sequence, and perhaps a filter.
    std::vector<Node> operands;
    Value literal;
    /// name: its position in the scope. local: how many comprehensions out it is bound.
    std::size_t slot = 0;
    /// comparison: the operators between the operands.
    std::vector<Op> links;
    int height = 1;
};

struct Parsed {
    Node root;
    std::size_t names_needed = 0;
};

/// Throws InputError.
Parsed parse(std::string_view text, const Scope& scope);

} // namespace crosstune::expression
