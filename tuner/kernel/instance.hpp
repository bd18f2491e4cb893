// A kernel's arguments for one problem.
#pragma once

#include "tuner/kernel/kernel.hpp"
#include "tuner/kernel/portable/layout.hpp"

namespace crosstune::inline kernel {

/// `given` over the kernel's default problem. Throws InputError for a size that it lacks.
Problem complete_problem(const Kernel& kernel, const Problem& given);

/// The values of `Scope::sizes`.
std::vector<Value> size_values(const Problem& problem);

/// The values of a whole `Scope`. A missing setting takes its preferred value.
std::vector<Value> scope_values(const Kernel& kernel, const Problem& problem,
                                const Settings& settings);

/// Throws InputError if the value does not fit the type.
Value bind_scalar(ElementType type, const expression::Expression& value,
                  const std::vector<Value>& sizes);

/// With its bounds worked out. Throws InputError if they do not fit the type.
Fill bind_fill(Fill fill, ElementType type, const Problem& problem);
bool fits_type(const Fill& fill, ElementType type);

struct BoundArgument {
    /// Empty for a scalar.
    Shape shape;
    std::int64_t elements = 0;
    Value scalar;
};

struct Instance {
    /// Parallel to the kernel's arguments.
    std::vector<BoundArgument> arguments;
    /// What a sweep needs at least: the working arrays, and the inputs and answers kept beside
    /// them.
    double memory_bytes = 0;
    std::optional<double> work_bytes;
    std::optional<double> work_flops;
};

/// Throws InputError for an extent below 1, or a scalar that does not fit its type.
Instance instantiate(const Kernel& kernel, const Problem& problem, const Settings& settings = {});

/// Throws InputError if the arrays do not fit.
void check_memory(const Kernel& kernel, const Problem& problem, std::int64_t memory_bytes,
                  std::string_view platform);

} // namespace crosstune::inline kernel
