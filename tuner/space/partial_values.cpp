#include "tuner/space/partial_values.hpp"

#include "tuner/space/constraints.hpp"

#include <bit>
#include <cmath>

namespace crosstune::space {

using expression::Node;
using expression::Op;

PartialValues::PartialValues(const Constraints& constraints, std::size_t depth)
    : constraints_(constraints), depth_(depth) {
    for (const Node& root : constraints.roots()) {
        if (!is_settled(root)) {
            collect(root);
        }
    }
}

bool PartialValues::is_settled(const Node& node) const {
    const std::vector<std::size_t> read = constraints_.parameters_in(node);
    return read.empty() || read.back() < depth_;
}

void PartialValues::collect(const Node& node) {
    std::vector<std::size_t> read = constraints_.parameters_in(node);
    if (read.empty() || read.front() >= depth_) {
        return;
    }
    if (read.back() < depth_) {
        parts_.push_back({expression::NumericExpression(node), std::move(read)});
        return;
    }
    const Op op = node.op == Op::subtract ? Op::add : node.op;
    if (op != Op::add && op != Op::multiply) {
        for (const Node& operand : node.operands) {
            collect(operand);
        }
        return;
    }
    // The order of the terms need not be that of the parameters.
    Node settled{.op = op, .operands = {Node{.literal = std::int64_t{op == Op::add ? 0 : 1}}}};
    collect_terms(node, op, false, settled);
    collect(settled);
}

void PartialValues::collect_terms(const Node& node, Op op, bool negated, Node& settled) {
    if (is_settled(node)) {
        settled.operands.push_back(negated ? Node{.op = Op::negate, .operands = {node}} : node);
    } else if (node.op == op || (op == Op::add && node.op == Op::subtract)) {
        for (std::size_t i = 0; i < node.operands.size(); ++i) {
            collect_terms(node.operands[i], op, negated != (node.op == Op::subtract && i > 0),
                          settled);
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
