#pragma once

#include "tuner/kernel/kernel.hpp"

namespace crosstune {

/// All settings that meet a kernel's constraints on one problem, in a fixed order.
class Space {
public:
    /// `only` holds parameters at one value. Throws InputError if the space is empty, is too
    /// large to list, or has a point where a constraint cannot be evaluated.
    Space(const Kernel& kernel, const Problem& problem, const Settings& only = {});

    [[nodiscard]] std::size_t size() const { return points_.size(); }
    [[nodiscard]] Settings at(std::size_t position) const;

private:
    std::vector<Parameter> parameters_;
    /// Mixed-radix numbers, with a digit for each parameter.
    std::vector<std::uint64_t> points_;
};

/// `only` with each value as the kernel lists it. Throws InputError.
Settings resolve_only(const Kernel& kernel, const Settings& only);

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

} // namespace crosstune
