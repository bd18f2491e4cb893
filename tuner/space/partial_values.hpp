#pragma once

#include "tuner/expression/numeric.hpp"
#include "tuner/space/point.hpp"

namespace crosstune::space {

class Constraints;

/// All that the constraints still to check can know of a point's first digits: the value of each
/// part of them that those digits settle. Of `a + b + c == 9` after two digits, that is `a + b`.
class PartialValues {
public:
    /// The constraints must outlive it.
    PartialValues(const Constraints& constraints, std::size_t depth);

    /// Beginnings with equal keys have the same valid endings.
    void write_key(const Point& point, Point& key);

private:
    struct Part {
        expression::NumericExpression expression;
        std::vector<std::size_t> parameters;
    };

    void collect(const expression::Node& node);
    void collect_terms(const expression::Node& node, expression::Op op, bool negated,
                       expression::Node& settled);
    [[nodiscard]] bool is_settled(const expression::Node& node) const;

    const Constraints& constraints_;
    std::size_t depth_;
    std::vector<Part> parts_;
};

} // namespace crosstune::space
