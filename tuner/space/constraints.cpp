#include "tuner/space/constraints.hpp"

#include "tuner/kernel/instance.hpp"

#include <algorithm>
#include <cmath>

namespace crosstune::space {
namespace {

constexpr double max_cached = 1 << 16;

} // namespace

Constraints::Constraints(std::span<const expression::Expression> constraints,
                         const Problem& problem, std::vector<Parameter> parameters)
    : parameters_(std::move(parameters)), sizes_(problem.size()), at_depth_(parameters_.size() + 1),
      last_use_(parameters_.size()), values_(size_values(problem)) {
    for (const Parameter& parameter : parameters_) {
        values_.push_back(parameter.values.front());
        std::ranges::transform(parameter.values, std::back_inserter(numbers_of_.emplace_back()),
                               expression::numeric_value);
    }
    std::ranges::transform(values_, std::back_inserter(numbers_), expression::numeric_value);
    const expression::Scope scope{keys_of(problem), names_of(parameters_)};
    for (const expression::Expression& constraint : constraints) {
        add(constraint, scope);
    }
}

std::vector<std::size_t> Constraints::parameters_in(const expression::Node& node) const {
    std::vector<std::size_t> read;
    for (const std::size_t slot : expression::names_used(node)) {
        if (slot >= sizes_ && parameters_[slot - sizes_].values.size() > 1) {
            read.push_back(slot - sizes_);
        }
    }
    return read;
}

const double* Constraints::numbers_at(const Point& point,
                                      const std::vector<std::size_t>& parameters) const {
    for (const std::size_t i : parameters) {
        numbers_[sizes_ + i] = numbers_of_[i][point[i]];
    }
    return numbers_.data();
}

void Constraints::add(const expression::Expression& constraint, const expression::Scope& scope) {
    const expression::Node& root =
        roots_.emplace_back(expression::parse(constraint.text(), scope).root);
    std::vector<std::size_t> read = parameters_in(root);
    double combinations = 1;
    for (const std::size_t parameter : read) {
        combinations *= static_cast<double>(parameters_[parameter].values.size());
    }
    const std::size_t depth = read.empty() ? 0 : read.back() + 1;
    for (const std::size_t parameter : read) {
        last_use_[parameter] = std::max(last_use_[parameter], depth);
    }
    std::vector<Verdict> verdicts(
        combinations <= max_cached ? static_cast<std::size_t>(combinations) : 0);
    expression::NumericExpression numeric(root);
    at_depth_[depth].push_back(
        Compiled{constraint, std::move(numeric), std::move(read), std::move(verdicts)});
}

Verdict Constraints::evaluate(const Compiled& constraint, const Point& point) const {
    if (const double truth = constraint.numeric(numbers_at(point, constraint.parameters));
        !std::isnan(truth)) {
        return truth != 0 ? Verdict::holds : Verdict::broken;
    }
    for (const std::size_t i : constraint.parameters) {
        values_[sizes_ + i] = parameters_[i].values[point[i]];
    }
    try {
        return constraint.expression.holds(values_) ? Verdict::holds : Verdict::broken;
    } catch (const InputError&) {
        return on_fault_;
    }
}

std::size_t Constraints::combination(const Compiled& constraint, const Point& point) const {
    std::size_t number = 0;
    for (const std::size_t i : constraint.parameters) {
        number = number * numbers_of_[i].size() + point[i];
    }
    return number;
}

Verdict Constraints::cached_verdict(const Compiled& constraint, const Point& point) const {
    if (constraint.verdicts.empty()) {
        return evaluate(constraint, point);
    }
    Verdict& verdict = constraint.verdicts[combination(constraint, point)];
    if (verdict == Verdict::unknown) {
        verdict = evaluate(constraint, point);
    }
    return verdict;
}

Verdict Constraints::check(std::size_t depth, const Point& point) const {
    Verdict worst = Verdict::holds;
    for (const Compiled& constraint : at_depth_[depth]) {
        worst = std::max(worst, cached_verdict(constraint, point));
        if (worst == Verdict::broken) {
            break;
        }
    }
    return worst;
}

void Constraints::check_each(std::size_t depth, Point& point,
                             std::vector<Verdict>& verdicts) const {
    const std::size_t values = numbers_of_[depth - 1].size();
    verdicts.assign(values, Verdict::holds);
    Verdict* const worst = verdicts.data();
    for (const Compiled& constraint : at_depth_[depth]) {
        point[depth - 1] = 0;
        // The last parameter varies fastest, so its verdicts lie side by side.
        const Verdict* const known = constraint.verdicts.empty()
                                         ? nullptr
                                         : &constraint.verdicts[combination(constraint, point)];
        for (std::uint32_t digit = 0; digit < values; ++digit) {
            Verdict verdict = known == nullptr ? Verdict::unknown : known[digit];
            if (verdict == Verdict::unknown && worst[digit] != Verdict::broken) {
                point[depth - 1] = digit;
                verdict = cached_verdict(constraint, point);
            }
            worst[digit] = std::max(worst[digit], verdict);
        }
    }
}

bool Constraints::allow(const Point& point) const {
    Verdict worst = Verdict::holds;
    for (std::size_t depth = 0; depth < at_depth_.size() && worst != Verdict::broken; ++depth) {
        worst = std::max(worst, check(depth, point));
    }
    if (worst == Verdict::faulty) {
        refuse_fault(point);
    }
    return worst == Verdict::holds;
}

void Constraints::refuse_fault(const Point& point) const {
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
        values_[sizes_ + i] = parameters_[i].values[point[i]];
    }
    const std::string place = " at " + to_text(settings_at(parameters_, point));
    for (const std::vector<Compiled>& constraints : at_depth_) {
        for (const Compiled& constraint : constraints) {
            try {
                static_cast<void>(constraint.expression.holds(values_));
            } catch (const InputError& error) {
                throw InputError(error.what() + place);
            }
        }
    }
    throw std::logic_error("no constraint is faulty" + place);
}

Settings settings_at(const std::vector<Parameter>& parameters, const Point& point) {
    Settings settings;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        settings[parameters[i].name] = parameters[i].values[point[i]];
    }
    return settings;
}

} // namespace crosstune::space
