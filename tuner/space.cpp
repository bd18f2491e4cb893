#include "tuner/space.hpp"

#include "tuner/kernel/instance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace crosstune {
namespace {

constexpr std::size_t max_points = 20'000'000;
constexpr std::uint64_t max_steps = 500'000'000;

[[noreturn]] void refuse_size(const Kernel& kernel) {
    throw InputError(kernel.origin + ": parameters: the space is too large to list (the limit is " +
                     std::to_string(max_points) + " points); add constraints or drop values");
}

/// Walks the valid points, checking each constraint as soon as its last name has a value.
class Walk {
public:
    /// Returns whether to go on.
    using Visit = std::function<bool(std::uint64_t point)>;

    Walk(const Kernel& kernel, const Problem& problem, const std::vector<Parameter>& parameters,
         std::span<const Expression> constraints)
        : kernel_(kernel), parameters_(parameters), names_(size_values(problem)),
          sizes_(problem.size()), checks_(parameters.size() + 1) {
        names_.resize(sizes_ + parameters.size());
        for (const Expression& constraint : constraints) {
            checks_[std::max(constraint.names_needed(), sizes_) - sizes_].push_back(&constraint);
        }
        std::uint64_t product = 1;
        for (const Parameter& parameter : parameters) {
            if (__builtin_mul_overflow(product, parameter.values.size(), &product)) {
                refuse_size(kernel);
            }
        }
    }

    void run(const Visit& visit) { descend(0, 0, {}, visit); }

    std::optional<std::uint64_t> first() {
        std::optional<std::uint64_t> found;
        run([&found](std::uint64_t point) { return found = point, false; });
        return found;
    }

private:
    /// A constraint that cannot be evaluated is an error only at a point that no other constraint
    /// rejects, so `u != 0` guards `t % u == 0` wherever it is listed.
    bool descend(std::size_t depth, std::uint64_t point, std::string fault, const Visit& visit) {
        if (++steps_ > max_steps) {
            refuse_size(kernel_);
        }
        for (const Expression* constraint : checks_[depth]) {
            try {
                if (!constraint->holds(names_)) {
                    return true;
                }
            } catch (const InputError& error) {
                fault = error.what();
            }
        }
        if (depth == parameters_.size()) {
            if (!fault.empty()) {
                throw InputError(fault + " at " + current_text());
            }
            return visit(point);
        }
        const std::vector<Value>& values = parameters_[depth].values;
        for (std::size_t digit = 0; digit < values.size(); ++digit) {
            names_[sizes_ + depth] = values[digit];
            if (!descend(depth + 1, point * values.size() + digit, fault, visit)) {
                return false;
            }
        }
        return true;
    }

    [[nodiscard]] std::string current_text() const {
        Settings settings;
        for (std::size_t i = 0; i < parameters_.size(); ++i) {
            settings[parameters_[i].name] = names_[sizes_ + i];
        }
        return to_text(settings);
    }

    const Kernel& kernel_;
    const std::vector<Parameter>& parameters_;
    std::vector<Value> names_;
    std::size_t sizes_;
    std::vector<std::vector<const Expression*>> checks_;
    std::uint64_t steps_ = 0;
};

Settings decode_point(const std::vector<Parameter>& parameters, std::uint64_t point) {
    Settings settings;
    for (std::size_t i = parameters.size(); i-- > 0; point /= parameters[i].values.size()) {
        settings[parameters[i].name] = parameters[i].values[point % parameters[i].values.size()];
    }
    return settings;
}

std::vector<Parameter> hold(std::vector<Parameter> parameters, const Settings& only) {
    for (Parameter& parameter : parameters) {
        if (const auto held = only.find(parameter.name); held != only.end()) {
            parameter.values = {held->second};
        }
    }
    return parameters;
}

/// Names the constraint that removes the last point.
[[noreturn]] void refuse_empty(const Kernel& kernel, const Problem& problem,
                               const std::vector<Parameter>& parameters) {
    const std::span<const Expression> constraints(kernel.constraints);
    const auto leaves_points = [&](std::size_t count) {
        try {
            return Walk(kernel, problem, parameters, constraints.first(count)).first().has_value();
        } catch (const InputError&) {
            return true;
        }
    };
    std::size_t count = 1;
    while (count < constraints.size() && leaves_points(count)) {
        ++count;
    }
    throw InputError(fmt::format(
        R"({}: the space is empty{}: no settings meet "{}"{})", constraints[count - 1].place(),
        problem.empty() ? "" : " for " + to_text(problem), constraints[count - 1].text(),
        count > 1 ? " and the constraints before it" : ""));
}

} // namespace

Space::Space(const Kernel& kernel, const Problem& problem, const Settings& only)
    : parameters_(hold(kernel.parameters, only)) {
    Walk(kernel, problem, parameters_, kernel.constraints).run([&](std::uint64_t point) {
        if (points_.size() == max_points) {
            refuse_size(kernel);
        }
        points_.push_back(point);
        return true;
    });
    if (points_.empty()) {
        refuse_empty(kernel, problem, parameters_);
    }
}

Settings Space::at(std::size_t position) const {
    return decode_point(parameters_, points_.at(position));
}

Settings resolve_only(const Kernel& kernel, const Settings& only) {
    Settings resolved;
    for (const auto& [name, value] : only) {
        const Parameter* parameter = find_parameter(kernel, name);
        if (parameter == nullptr) {
            throw InputError(fmt::format(R"(only: unknown parameter "{}" ({}))", name,
                                         suggest(name, names_of(kernel.parameters), "parameters")));
        }
        resolved[name] = listed_value(*parameter, value);
    }
    return resolved;
}

Settings preferred_settings(const Kernel& kernel) {
    Settings settings;
    for (const Parameter& parameter : kernel.parameters) {
        settings[parameter.name] = parameter.preferred;
    }
    return settings;
}

Settings default_settings(const Kernel& kernel, const Problem& problem) {
    std::vector<Parameter> reordered = kernel.parameters;
    for (Parameter& parameter : reordered) {
        const auto preferred = std::ranges::find(parameter.values, parameter.preferred);
        std::rotate(parameter.values.begin(), preferred, preferred + 1);
    }
    for (const auto& parameters : {hold(reordered, kernel.stated_default), reordered}) {
        if (const auto point = Walk(kernel, problem, parameters, kernel.constraints).first()) {
            return decode_point(parameters, *point);
        }
    }
    refuse_empty(kernel, problem, kernel.parameters);
}

std::optional<std::string> broken_constraint(const Kernel& kernel, const Problem& problem,
                                             const Settings& settings) {
    std::vector<Value> names = size_values(problem);
    for (const Parameter& parameter : kernel.parameters) {
        const auto found = settings.find(parameter.name);
        names.push_back(found == settings.end() ? parameter.preferred : found->second);
    }
    for (const Expression& constraint : kernel.constraints) {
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
    const auto is_listed = [&settings](const Parameter& parameter) {
        const auto found = settings.find(parameter.name);
        return found != settings.end() && contains(parameter.values, found->second);
    };
    return settings.size() == kernel.parameters.size() &&
           std::ranges::all_of(kernel.parameters, is_listed) &&
           !broken_constraint(kernel, problem, settings);
}

} // namespace crosstune
