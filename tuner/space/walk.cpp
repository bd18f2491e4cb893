#include "tuner/space/walk.hpp"

namespace crosstune::space {
namespace {

/// The product of the choices on one random way down, or 0 at a dead end.
double descend(const Constraints& constraints, Random& random, std::uint64_t& checks) {
    Point point(constraints.parameters().size());
    double ways = 1;
    for (std::size_t depth = 0; depth < point.size() && ways > 0; ++depth) {
        std::uint32_t choices = 0;
        std::uint32_t chosen = 0;
        for (; point[depth] < constraints.parameters()[depth].values.size(); ++point[depth]) {
            if (constraints.check(depth + 1, point) != Verdict::broken &&
                random.below(++choices) == 0) {
                chosen = point[depth];
            }
            ++checks;
        }
        point[depth] = chosen;
        ways *= choices;
    }
    return ways > 0 && constraints.allow(point) ? ways : 0;
}

} // namespace

Walk::Walk(const Constraints& constraints, Point start)
    : constraints_(constraints), start_(std::move(start)), point_(constraints.parameters().size()),
      tried_(point_.size() + 1), faulty_(point_.size() + 1) {
    start_.resize(point_.size());
    const Verdict verdict = constraints.check(0, point_);
    ended_ = verdict == Verdict::broken;
    faulty_[0] = verdict == Verdict::faulty;
}

const Point* Walk::next(std::uint64_t max_steps) {
    while (!ended_ && steps_ < max_steps) {
        const bool is_whole = depth_ == point_.size();
        const std::size_t values = is_whole ? 1 : constraints_.parameters()[depth_].values.size();
        if (tried_[depth_] == values) {
            ended_ = depth_ == 0;
            depth_ -= ended_ ? 0 : 1;
            continue;
        }
        const std::size_t turn = tried_[depth_]++;
        if (is_whole) {
            if (faulty_[depth_]) {
                constraints_.refuse_fault(point_);
            }
            return &point_;
        }
        ++steps_;
        const std::size_t digit = start_[depth_] + turn;
        point_[depth_] = digit < values ? digit : digit - values;
        if (const Verdict verdict = constraints_.check(depth_ + 1, point_);
            verdict != Verdict::broken) {
            ++depth_;
            tried_[depth_] = 0;
            faulty_[depth_] = faulty_[depth_ - 1] || verdict == Verdict::faulty;
        }
    }
    return nullptr;
}

Point random_combination(const std::vector<Parameter>& parameters, Random& random) {
    Point point;
    point.reserve(parameters.size());
    for (const Parameter& parameter : parameters) {
        point.push_back(random.below(parameter.values.size()));
    }
    return point;
}

double estimate_count(const Constraints& constraints) {
    constexpr std::uint64_t max_checks = 3'000'000;
    Random random(1);
    double sum = 0;
    double descents = 0;
    for (std::uint64_t checks = 0; checks < max_checks; ++checks, ++descents) {
        sum += descend(constraints, random, checks);
    }
    return sum / descents;
}

} // namespace crosstune::space
