#pragma once

#include "tuner/kernel/kernel.hpp"
#include "tuner/space/point.hpp"

#include <functional>

namespace crosstune::space {

class Constraints;
class Diagram;

/// All settings that meet a kernel's constraints on one problem. For one thread at a time.
class Space {
public:
    /// `only` holds parameters at one value. Throws InputError if the space is empty, or has a
    /// point where a constraint cannot be evaluated.
    Space(const Kernel& kernel, const Problem& problem, const Settings& only = {});
    /// Exactly these points, of which there is at least one.
    Space(std::vector<Parameter> parameters, std::vector<Point> points);

    [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }

    /// Whether its points are numbered. If not, there are too many: the size is an estimate.
    [[nodiscard]] bool is_listed() const;
    /// Beyond 2^53 it is rounded.
    [[nodiscard]] double count() const { return count_; }
    /// For positions: the count, but at most 2^62.
    [[nodiscard]] std::size_t size() const;
    /// Of a listed space, in the order of the parameters' values.
    [[nodiscard]] Point point(std::size_t position) const;
    [[nodiscard]] Settings at(std::size_t position) const { return settings(point(position)); }
    /// Gives the points one by one in that order, listed or not. The space must outlive it.
    [[nodiscard]] std::function<std::optional<Point>()> in_order() const;

    [[nodiscard]] Settings settings(const Point& point) const;
    /// Nothing if a value is missing or not in its list. The point may break a constraint.
    [[nodiscard]] std::optional<Point> digits_of(const Settings& settings) const;
    [[nodiscard]] bool contains(const Point& point) const;

    /// Uniform, unless the space is not listed and under one combination in some thousand is valid.
    [[nodiscard]] Point sample(Random& random) const;
    /// The valid points that differ in one parameter. Of a long list of values, those at distances
    /// of 1, 2, 4 and so on stand for the rest.
    [[nodiscard]] std::vector<Point> neighbours(const Point& point) const;

private:
    std::vector<Parameter> parameters_;
    double count_ = 0;
    std::shared_ptr<const Diagram> diagram_;
    /// These two serve where the diagram would be too large.
    std::shared_ptr<const Constraints> constraints_;
    Point first_;
};

/// Of an empty space: a message that names the constraint that removes the last point.
std::string why_empty(const Kernel& kernel, const Problem& problem,
                      const std::vector<Parameter>& parameters);

/// Each parameter's preferred value, whether or not they meet the constraints together.
Settings preferred_settings(const Kernel& kernel);

/// The preferred settings if they meet the constraints, and otherwise a point that keeps as many
/// of them as it can, the stated ones and the first ones above all. Throws as Space does.
Settings default_settings(const Kernel& kernel, const Problem& problem);

/// `breaks the constraint "..."`, or nothing if all hold. A missing setting takes its preferred
/// value.
std::optional<std::string> broken_constraint(const Kernel& kernel, const Problem& problem,
                                             const Settings& settings);

bool in_space(const Kernel& kernel, const Problem& problem, const Settings& settings);

} // namespace crosstune::space
