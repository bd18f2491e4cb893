#pragma once

#include "tuner/expression/numeric.hpp"
#include "tuner/kernel/kernel.hpp"
#include "tuner/space/point.hpp"

namespace crosstune::space {

/// `faulty`: a constraint cannot be evaluated. That is an error only at a point that no other
/// constraint rejects, so `u != 0` guards `t % u == 0` wherever it is listed.
enum class Verdict : std::uint8_t { unknown, holds, faulty, broken };

/// Constraints compiled for one problem, each placed at the depth where its last parameter gets a
/// value. It remembers verdicts, so it is for one thread at a time.
class Constraints {
public:
    Constraints(std::span<const expression::Expression> constraints, const Problem& problem,
                std::vector<Parameter> parameters);

    [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }

    /// Of the constraints that the first `depth` digits settle, and no fewer digits do.
    Verdict check(std::size_t depth, const Point& point) const;
    /// As `check`, for each value of the parameter just above `depth`. It changes that digit.
    void check_each(std::size_t depth, Point& point, std::vector<Verdict>& verdicts) const;
    /// Of them all. Throws InputError at a faulty point.
    [[nodiscard]] bool allow(const Point& point) const;
    /// The last depth at which a constraint reads the parameter; 0 if none does.
    [[nodiscard]] std::size_t last_use(std::size_t parameter) const { return last_use_[parameter]; }

    [[nodiscard]] const std::vector<expression::Node>& roots() const { return roots_; }
    /// Those that a part of a constraint reads and that have more than one value, ascending.
    [[nodiscard]] std::vector<std::size_t> parameters_in(const expression::Node& node) const;
    /// The names as `NumericExpression` takes them, with the point's values for these parameters.
    const double* numbers_at(const Point& point, const std::vector<std::size_t>& parameters) const;

    /// From now on a constraint holds where it cannot be evaluated.
    void overlook_faults() { on_fault_ = Verdict::holds; }
    /// Throws InputError, naming the constraint and the point.
    [[noreturn]] void refuse_fault(const Point& point) const;

private:
    struct Compiled {
        expression::Expression expression;
        mutable expression::NumericExpression numeric;
        /// Those that it reads and that have more than one value.
        std::vector<std::size_t> parameters;
        /// For each combination of their values; empty if there are too many.
        mutable std::vector<Verdict> verdicts;
    };

    void add(const expression::Expression& constraint, const expression::Scope& scope);
    [[nodiscard]] std::size_t combination(const Compiled& constraint, const Point& point) const;
    Verdict cached_verdict(const Compiled& constraint, const Point& point) const;
    Verdict evaluate(const Compiled& constraint, const Point& point) const;

    std::vector<Parameter> parameters_;
    std::size_t sizes_;
    Verdict on_fault_ = Verdict::faulty;
    std::vector<std::vector<double>> numbers_of_;
    std::vector<std::vector<Compiled>> at_depth_;
    std::vector<expression::Node> roots_;
    std::vector<std::size_t> last_use_;
    /// The sizes and then the parameters, as the two evaluators take them.
    mutable std::vector<Value> values_;
    mutable std::vector<double> numbers_;
};

Settings settings_at(const std::vector<Parameter>& parameters, const Point& point);

} // namespace crosstune::space
