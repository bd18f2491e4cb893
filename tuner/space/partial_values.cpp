#include "tuner/space/partial_values.hpp"

#include "tuner/space/constraints.hpp"

#include <bit>
#include <cmath>

namespace crosstune::space {

using expression::Node;
using expression::Op;

PartialValues::PartialValues(const Constraints& constraints, std::size_t depth)
    : constraints_(constraints), depth_(depth) {
    for (const expression::Node& root : constraints.roots()) {
        if (!is_settled(root)) {
            collect(root);
        }
    }
}

bool PartialValues::is_settled(const expression::Node& node) const {
    const std::vector<std::size_t> read = constraints_.parameters_in(node);
    return read.empty() || read.back() < depth_;
}

void PartialValues::collect(const expression::Node& node) {
    std::vector<std::size_t> read = constraints_.parameters_in(node);
    if (read.empty() || read.front() >= depth_) {
        return;
    }
    if (read.back() < depth_) {
        parts_.push_back({expression::NumericExpression(node), std::move(read)});
        return;
    }
    const expression::Op op = node.op == expression::Op::subtract ? expression::Op::add : node.op;
    if (op != expression::Op::add && op != expression::Op::multiply) {
        for (const expression::Node& operand : node.operands) {
            collect(operand);
        }
        return;
    }
    // The order of the terms need not be that of the parameters.
    expression::Node settled{
        .op = op,
        .operands = {expression::Node{.literal = std::int64_t{op == expression::Op::add ? 0 : 1}}}};
    collect_terms(node, op, false, settled);
    collect(settled);
}

void PartialValues::collect_terms(const expression::Node& node, expression::Op op, bool negated,
                                  expression::Node& settled) {
    if (is_settled(node)) {
        settled.operands.push_back(
            negated ? expression::Node{.op = expression::Op::negate, .operands = {node}} : node);
    } else if (node.op == op ||
               (op == expression::Op::add && node.op == expression::Op::subtract)) {
        for (std::size_t i = 0; i < node.operands.size(); ++i) {
            collect_terms(node.operands[i], op,
                          negated != (node.op == expression::Op::subtract && i > 0), settled);
        }
    } else {
        collect(node);
    }
}

void PartialValues::write_key(const Point& point, Point& key) {
    key.clear();
    for (Part& part : parts_) {
        const double value = part.expression(constraints_.numbers_at(point, part.parameters));
        // Fractions round by their order, and what is no number has no value here.
        const bool is_whole = value == std::floor(value);
        const auto bits = std::bit_cast<std::uint64_t>(is_whole ? value : 0.5);
        key.push_back(bits >> 32);
        key.push_back(static_cast<std::uint32_t>(bits));
        for (std::size_t i = 0; !is_whole && i < part.parameters.size(); ++i) {
            key.push_back(point[part.parameters[i]]);
        }
    }
}

} // namespace crosstune::space
