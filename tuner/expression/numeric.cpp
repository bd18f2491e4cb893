#include "tuner/expression/numeric.hpp"

#include "tuner/expression/arithmetic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace crosstune::expression {
namespace {

constexpr double no_answer = std::numeric_limits<double>::quiet_NaN();

double if_exact(double number) { return std::abs(number) < 0x1p53 ? number : no_answer; }

double divide_whole(Op op, double a, double b) {
    if (std::isnan(a) || std::isnan(b) || b == 0) {
        return no_answer;
    }
    const auto top = static_cast<std::int64_t>(a);
    const auto bottom = static_cast<std::int64_t>(b);
    if (static_cast<double>(top) != a || static_cast<double>(bottom) != b) {
        return no_answer;
    }
    const std::int64_t quotient =
        top / bottom - (top % bottom != 0 && (top < 0) != (bottom < 0) ? 1 : 0);
    return static_cast<double>(op == Op::modulo ? top - quotient * bottom : quotient);
}

/// Both sides of a choice have been computed. That is safe, since a fault is only a NaN.
[[gnu::always_inline]] inline double apply(Op op, double a, double b, double c) {
    switch (op) {
    case Op::add: return if_exact(a + b);
    case Op::subtract: return if_exact(a - b);
    case Op::multiply: return if_exact(a * b);
    case Op::divide: return if_exact(a / b);
    case Op::floor_divide:
    case Op::modulo: return divide_whole(op, a, b);
    case Op::negate: return -a;
    case Op::abs: return std::abs(a);
    case Op::logical_and: return std::isnan(a) || a == 0 ? a : b;
    case Op::logical_or: return a != 0 ? a : b;
    case Op::conditional: return std::isnan(b) ? b : b != 0 ? a : c;
    default: break;
    }
    if (std::isunordered(a, b)) {
        return no_answer;
    }
    switch (op) {
    case Op::min: return std::min(a, b);
    case Op::max: return std::max(a, b);
    case Op::logical_not: return a == 0 ? 1 : 0;
    case Op::equal: return a == b ? 1 : 0;
    case Op::not_equal: return a != b ? 1 : 0;
    case Op::less: return a < b ? 1 : 0;
    case Op::less_equal: return a <= b ? 1 : 0;
    case Op::greater: return a > b ? 1 : 0;
    case Op::greater_equal: return a >= b ? 1 : 0;
    default: return no_answer;
    }
}

bool needs_a_list(const Node& node) {
    return node.op == Op::list || node.op == Op::comprehension ||
           ((node.op == Op::min || node.op == Op::max) && node.operands.size() == 1);
}

void collect_names(const Node& node, std::set<std::size_t>& slots) {
    if (node.op == Op::name) {
        slots.insert(node.slot);
    }
    for (const Node& operand : node.operands) {
        collect_names(operand, slots);
    }
}

} // namespace

double numeric_value(const Value& value) {
    return std::holds_alternative<std::string>(value) ? no_answer : if_exact(as_real(value));
}

NumericExpression::NumericExpression(const Node& root) {
    add_cell(0, 0);
    for (const std::size_t slot : names_used(root)) {
        inputs_.push_back({slot, add_cell(no_answer, slot + 1)});
    }
    result_ = compile(root);
    std::ranges::sort(steps_, {},
                      [](const Step& step) { return std::pair(step.level, step.result); });
    for (Input& input : inputs_) {
        input.first_step =
            std::ranges::upper_bound(steps_, input.slot, {}, &Step::level) - steps_.begin();
    }
    run_from(0);
}

std::uint32_t NumericExpression::add_cell(double value, std::size_t level) {
    cells_.push_back(value);
    levels_.push_back(level);
    return cells_.size() - 1;
}

std::uint32_t NumericExpression::add_step(Op op, std::uint32_t a, std::uint32_t b,
                                          std::uint32_t c) {
    const std::size_t level = std::max({levels_[a], levels_[b], levels_[c]});
    return steps_.emplace_back(Step{level, add_cell(no_answer, level), op, {a, b, c}}).result;
}

std::uint32_t NumericExpression::compile(const Node& node) {
    if (node.op == Op::name) {
        return std::ranges::find(inputs_, node.slot, &Input::slot)->cell;
    }
    if (node.operands.empty() || needs_a_list(node)) {
        return add_cell(node.op == Op::literal ? numeric_value(node.literal) : no_answer, 0);
    }
    if (node.op == Op::comparison) {
        return compile_chain(node);
    }
    std::uint32_t result = compile(node.operands[0]);
    if (node.op == Op::conditional) {
        const std::uint32_t condition = compile(node.operands[1]);
        return add_step(node.op, result, condition, compile(node.operands[2]));
    }
    for (std::size_t i = 1; i < node.operands.size(); ++i) {
        result = add_step(node.op, result, compile(node.operands[i]));
    }
    return node.operands.size() == 1 ? add_step(node.op, result, result) : result;
}

std::uint32_t NumericExpression::compile_chain(const Node& node) {
    std::uint32_t left = compile(node.operands[0]);
    std::uint32_t result = 0;
    for (std::size_t i = 0; i < node.links.size(); ++i) {
        const std::uint32_t right = compile(node.operands[i + 1]);
        const std::uint32_t link = add_step(node.links[i], left, right);
        result = i == 0 ? link : add_step(Op::logical_and, result, link);
        left = right;
    }
    return result;
}

void NumericExpression::run_from(std::size_t first_step) {
    double* const cells = cells_.data();
    for (const Step& step : std::span(steps_).subspan(first_step)) {
        const auto [a, b, c] = step.operands;
        cells[step.result] = apply(step.op, cells[a], cells[b], cells[c]);
    }
}

double NumericExpression::operator()(const double* names) {
    std::size_t first_step = steps_.size();
    for (const Input& input : inputs_) {
        if (cells_[input.cell] != names[input.slot]) {
            cells_[input.cell] = names[input.slot];
            first_step = std::min(first_step, input.first_step);
        }
    }
    run_from(first_step);
    return cells_[result_];
}

std::vector<std::size_t> names_used(const Node& root) {
    std::set<std::size_t> slots;
    collect_names(root, slots);
    return {slots.begin(), slots.end()};
}

} // namespace crosstune::expression
