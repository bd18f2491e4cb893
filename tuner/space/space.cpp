#include "tuner/space/space.hpp"

#include "tuner/kernel/instance.hpp"
#include "tuner/space/diagram.hpp"
#include "tuner/space/walk.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace crosstune::space {
namespace {

constexpr std::uint64_t short_walk = 20'000;
constexpr std::uint64_t long_walk = 100'000'000;
constexpr std::size_t long_list = 40;

std::vector<Parameter> hold(std::vector<Parameter> parameters, const Settings& only) {
    for (Parameter& parameter : parameters) {
        if (const auto held = only.find(parameter.name); held != only.end()) {
            parameter.values = {held->second};
        }
    }
    return parameters;
}

/// Any valid point that a short walk from a random start comes to.
std::optional<Point> point_from_random_start(const Constraints& constraints, Random& random) {
    Walk walk(constraints, random_combination(constraints.parameters(), random));
    const Point* found = walk.next(short_walk);
    return found == nullptr ? std::nullopt : std::optional(*found);
}

std::optional<Point> search_without_diagram(const Constraints& constraints) {
    Point preferred;
    for (const Parameter& parameter : constraints.parameters()) {
        const auto& values = parameter.values;
        preferred.push_back((std::ranges::find(values, parameter.preferred) - values.begin()) %
                            values.size());
    }
    if (constraints.allow(preferred)) {
        return preferred;
    }
    Random random(1);
    for (int attempt = 0; attempt < 500; ++attempt) {
        if (auto point = point_from_random_start(constraints, random)) {
            return point;
        }
    }
    Walk walk(constraints);
    const Point* found = walk.next(long_walk);
    return found == nullptr ? std::nullopt : std::optional(*found);
}

/// The first valid point, or any if that one is too hard to reach.
std::optional<Point> find_point(const Constraints& constraints) {
    Walk walk(constraints);
    if (const Point* found = walk.next(short_walk); found != nullptr || walk.has_ended()) {
        return found == nullptr ? std::nullopt : std::optional(*found);
    }
    if (const auto diagram = Diagram::of(constraints)) {
        return diagram->count() > 0 ? std::optional(diagram->at(0)) : std::nullopt;
    }
    return search_without_diagram(constraints);
}

} // namespace

std::string why_empty(const Kernel& kernel, const Problem& problem,
                      const std::vector<Parameter>& parameters) {
    const std::span<const expression::Expression> constraints(kernel.constraints);
    const auto leaves_points = [&](std::size_t count) {
        try {
            return find_point({constraints.first(count), problem, parameters}).has_value();
        } catch (const InputError&) {
            return true;
        }
    };
    std::size_t count = 1;
    while (count < constraints.size() && leaves_points(count)) {
        ++count;
    }
    const Constraints emptying(constraints.first(count), problem, parameters);
    Walk walk(emptying);
    walk.next(short_walk);
    const bool is_certain = walk.has_ended() || Diagram::of(emptying);
    const std::string where = problem.empty() ? "" : " for " + to_text(problem);
    const std::string unmet = fmt::format(R"("{}"{})", constraints[count - 1].text(),
                                          count > 1 ? " and the constraints before it" : "");
    return constraints[count - 1].place() +
           (is_certain
                ? fmt::format(": the space is empty{}: no settings meet {}", where, unmet)
                : fmt::format(R"(: a long search{} found no settings that meet {}; if there )"
                              R"(are some, give one as "default", or list fewer values)",
                              where, unmet));
}

Space::Space(const Kernel& kernel, const Problem& problem, const Settings& only)
    : parameters_(hold(kernel.parameters, only)) {
    auto constraints = std::make_shared<Constraints>(kernel.constraints, problem, parameters_);
    if (auto diagram = Diagram::of(*constraints)) {
        count_ = diagram->count();
        diagram_ = std::make_shared<Diagram>(std::move(*diagram));
    } else if (auto point = search_without_diagram(*constraints)) {
        count_ = std::max(std::round(estimate_count(*constraints)), 1.0);
        first_ = std::move(*point);
        constraints_ = std::move(constraints);
    }
    if (count_ == 0) {
        throw InputError(why_empty(kernel, problem, parameters_));
    }
}

Space::Space(std::vector<Parameter> parameters, std::vector<Point> points)
    : parameters_(std::move(parameters)),
      diagram_(std::make_shared<Diagram>(Diagram::of(std::move(points)))) {
    count_ = diagram_->count();
}

bool Space::is_listed() const { return diagram_ && count_ < 0x1p53; }

std::size_t Space::size() const { return static_cast<std::size_t>(std::min(count_, 0x1p62)); }

Point Space::point(std::size_t position) const {
    if (!diagram_ || position >= size()) {
        throw std::out_of_range("the space has no point of this number");
    }
    return diagram_->at(static_cast<double>(position));
}

std::function<std::optional<Point>()> Space::in_order() const {
    if (diagram_) {
        return [this, next = std::size_t{0}]() mutable {
            return next < size() ? std::optional(point(next++)) : std::nullopt;
        };
    }
    return [walk = Walk(*constraints_, first_), allowed = std::uint64_t{0}]() mutable {
        const Point* found = walk.next(allowed += long_walk);
        return found == nullptr ? std::nullopt : std::optional(*found);
    };
}

Settings Space::settings(const Point& point) const { return settings_at(parameters_, point); }

std::optional<Point> Space::digits_of(const Settings& settings) const {
    Point point;
    for (const Parameter& parameter : parameters_) {
        const auto given = settings.find(parameter.name);
        const auto listed = given == settings.end()
                                ? parameter.values.end()
                                : std::ranges::find(parameter.values, given->second);
        if (listed == parameter.values.end()) {
            return std::nullopt;
        }
        point.push_back(listed - parameter.values.begin());
    }
    return point;
}

bool Space::contains(const Point& point) const {
    return diagram_ ? diagram_->contains(point) : constraints_->allow(point);
}

Point Space::sample(Random& random) const {
    if (diagram_) {
        return diagram_->sample(random);
    }
    for (int attempt = 0; attempt < 5000; ++attempt) {
        if (Point point = random_combination(parameters_, random); constraints_->allow(point)) {
            return point;
        }
    }
    for (int attempt = 0; attempt < 20; ++attempt) {
        if (auto point = point_from_random_start(*constraints_, random)) {
            return std::move(*point);
        }
    }
    return first_;
}

std::vector<Point> Space::neighbours(const Point& point) const {
    std::vector<Point> found;
    Point other = point;
    for (std::size_t i = 0; i < point.size(); ++i) {
        const std::size_t values = parameters_[i].values.size();
        const bool is_long = values > long_list;
        for (std::size_t step = 1; step < values; step = is_long ? step * 2 : step + 1) {
            // A step below 0 wraps round, to beyond the list.
            for (const std::size_t digit : {point[i] - step, point[i] + step}) {
                other[i] = digit;
                if (digit < values && contains(other)) {
                    found.push_back(other);
                }
            }
        }
        other[i] = point[i];
    }
    return found;
}

Settings preferred_settings(const Kernel& kernel) {
    Settings settings;
    for (const Parameter& parameter : kernel.parameters) {
        settings[parameter.name] = parameter.preferred;
    }
    return settings;
}

Settings default_settings(const Kernel& kernel, const Problem& problem) {
    if (Settings preferred = preferred_settings(kernel);
        !broken_constraint(kernel, problem, preferred)) {
        return preferred;
    }
    std::vector<Parameter> reordered = kernel.parameters;
    for (Parameter& parameter : reordered) {
        const auto preferred = std::ranges::find(parameter.values, parameter.preferred);
        std::rotate(parameter.values.begin(), preferred, preferred + 1);
    }
    for (const auto& parameters : {hold(reordered, kernel.stated_default), reordered}) {
        const Constraints constraints(kernel.constraints, problem, parameters);
        if (const auto point = find_point(constraints)) {
            return settings_at(parameters, *point);
        }
    }
    throw InputError(why_empty(kernel, problem, kernel.parameters));
}

std::optional<std::string> broken_constraint(const Kernel& kernel, const Problem& problem,
                                             const Settings& settings) {
    if (kernel.constraints.empty() &&
        std::ranges::all_of(kernel.parameters,
                            [](const Parameter& one) { return one.ruled_out.empty(); })) {
        return std::nullopt;
    }
    std::vector<Value> names;
    names.reserve(problem.size() + kernel.parameters.size());
    for (const auto& [name, size] : problem) {
        names.emplace_back(size);
    }
    for (const Parameter& parameter : kernel.parameters) {
        const auto found = settings.find(parameter.name);
        names.push_back(found == settings.end() ? parameter.preferred : found->second);
        if (parameter.ruled_out.contains(names.back())) {
            return fmt::format("has {}={}, which is no longer listed", parameter.name,
                               to_text(names.back()));
        }
    }
    for (const expression::Expression& constraint : kernel.constraints) {
        bool holds = false;
        try {
            holds = constraint.holds(names);
        } catch (const InputError&) {
            holds = false;
        }
        if (!holds) {
            return fmt::format(R"(breaks the constraint "{}")", constraint.text());
        }
    }
    return std::nullopt;
}

bool in_space(const Kernel& kernel, const Problem& problem, const Settings& settings) {
    std::size_t given = 0;
    const auto is_listed = [&](const Parameter& parameter) {
        const auto found = settings.find(parameter.name);
        given += found == settings.end() ? 0 : 1;
        return found == settings.end() ? !parameter.is_used
                                       : contains(parameter.values, found->second);
    };
    return std::ranges::all_of(kernel.parameters, is_listed) && given == settings.size() &&
           !broken_constraint(kernel, problem, settings);
}

} // namespace crosstune::space
