// Finding valid points without a diagram, in constant memory.
#pragma once

#include "tuner/space/constraints.hpp"

namespace crosstune::space {

/// Visits the valid points depth first, checking each constraint as soon as it can.
class Walk {
public:
    /// Each parameter's values are tried from its digit in `start` on, and round to the beginning.
    explicit Walk(const Constraints& constraints, Point start = {});

    /// Null at the end, or once `max_steps` values have been tried since the walk began.
    /// Throws InputError at a faulty point.
    const Point* next(std::uint64_t max_steps);
    [[nodiscard]] bool has_ended() const { return ended_; }

private:
    const Constraints& constraints_;
    Point start_;
    Point point_;
    /// How many values have been tried at each depth.
    std::vector<std::size_t> tried_;
    /// Whether a constraint was faulty at or above each depth.
    std::vector<bool> faulty_;
    std::size_t depth_ = 0;
    std::uint64_t steps_ = 0;
    bool ended_ = false;
};

/// Any combination of values, valid or not.
Point random_combination(const std::vector<Parameter>& parameters, Random& random);

/// An unbiased estimate of the number of valid points, from random descents.
double estimate_count(const Constraints& constraints);

} // namespace crosstune::space
