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

bool compare(Op link, double a, double b) {
    switch (link) {
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::greater: return a > b;
    default: return a >= b;
    }
}

bool needs_a_list(const Node& node) {
    return ((node.op == Op::min || node.op == Op::max) && node.operands.size() == 1) ||
           std::ranges::any_of(node.links,
                               [](Op link) { return link == Op::in || link == Op::not_in; });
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

NumericForm::NumericForm(const Node& root) : steps_(1) { compile(root, 0); }

void NumericForm::compile(const Node& node, std::size_t at) {
    if (node.op == Op::literal || needs_a_list(node)) {
        steps_[at].literal = node.op == Op::literal ? numeric_value(node.literal) : no_answer;
        return;
    }
    const std::size_t first = steps_.size();
    steps_[at].op = node.op;
    steps_[at].first = node.op == Op::name ? node.slot : first;
    steps_[at].count = node.operands.size();
    steps_.resize(first + node.operands.size());
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
        compile(node.operands[i], first + i);
    }
    for (std::size_t i = 0; i < node.links.size(); ++i) {
        steps_[first + i + 1].link = node.links[i];
    }
}

/// Most operands are leaves, which are not worth a call.
inline double NumericForm::operand(const Step& step, std::uint32_t i, const double* names) const {
    const Step& child = steps_[step.first + i];
    return child.op == Op::name      ? names[child.first]
           : child.op == Op::literal ? child.literal
                                     : value(child, names);
}

double NumericForm::value(const Step& step, const double* names) const {
    switch (step.op) {
    case Op::literal: return step.literal;
    case Op::name: return names[step.first];
    case Op::add: return if_exact(operand(step, 0, names) + operand(step, 1, names));
    case Op::subtract: return if_exact(operand(step, 0, names) - operand(step, 1, names));
    case Op::multiply: return if_exact(operand(step, 0, names) * operand(step, 1, names));
    case Op::divide: return if_exact(operand(step, 0, names) / operand(step, 1, names));
    case Op::floor_divide:
    case Op::modulo: return divide_whole(step.op, operand(step, 0, names), operand(step, 1, names));
    case Op::negate: return -operand(step, 0, names);
    case Op::abs: return std::abs(operand(step, 0, names));
    case Op::comparison: return chain(step, names);
    case Op::logical_and:
    case Op::logical_or: return short_circuit(step, names);
    case Op::min:
    case Op::max: return extreme(step, names);
    case Op::logical_not: {
        const double truth = operand(step, 0, names);
        return std::isnan(truth) ? no_answer : static_cast<double>(truth == 0);
    }
    case Op::conditional: {
        const double truth = operand(step, 1, names);
        return std::isnan(truth) ? no_answer : operand(step, truth != 0 ? 0 : 2, names);
    }
    default: return no_answer;
    }
}

double NumericForm::chain(const Step& step, const double* names) const {
    double left = operand(step, 0, names);
    for (std::uint32_t i = 1; i < step.count; ++i) {
        const double right = operand(step, i, names);
        if (std::isunordered(left, right)) {
            return no_answer;
        }
        if (!compare(steps_[step.first + i].link, left, right)) {
            return 0;
        }
        left = right;
    }
    return 1;
}

double NumericForm::short_circuit(const Step& step, const double* names) const {
    for (std::uint32_t i = 0;; ++i) {
        const double result = operand(step, i, names);
        if (i + 1 == step.count || std::isnan(result) ||
            (result != 0) == (step.op == Op::logical_or)) {
            return result;
        }
    }
}

double NumericForm::extreme(const Step& step, const double* names) const {
    double result = operand(step, 0, names);
    for (std::uint32_t i = 1; i < step.count; ++i) {
        const double next = operand(step, i, names);
        if (std::isunordered(result, next)) {
            return no_answer;
        }
        result = step.op == Op::min ? std::min(result, next) : std::max(result, next);
    }
    return result;
}

std::vector<std::size_t> names_used(const Node& root) {
    std::set<std::size_t> slots;
    collect_names(root, slots);
    return {slots.begin(), slots.end()};
}

} // namespace crosstune::expression
