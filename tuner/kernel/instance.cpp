#include "tuner/kernel/instance.hpp"

#include "tuner/kernel/element_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace crosstune::inline kernel {
namespace {

constexpr double max_array_bytes = 0x1p56;

BoundArgument bind_array(const Argument& array, const std::vector<Value>& sizes) {
    BoundArgument bound{.elements = 1};
    auto bytes = static_cast<double>(element_bytes(array.type));
    for (const expression::Expression& expression : array.shape) {
        const std::int64_t extent = expression.integer(sizes);
        if (extent < 1) {
            throw InputError(fmt::format(R"({}: "{}" is {}, and an extent must be at least 1)",
                                         expression.place(), expression.text(), extent));
        }
        bytes *= static_cast<double>(extent);
        if (bytes > max_array_bytes) {
            throw InputError(fmt::format(R"({}: "{}" needs {} or more, which no memory holds)",
                                         expression.place(), array.name, bytes_text(bytes)));
        }
        bound.shape.push_back(extent);
        bound.elements *= extent;
    }
    return bound;
}

double array_bytes(const Argument& array, const BoundArgument& bound) {
    return static_cast<double>(bound.elements * element_bytes(array.type));
}

/// Every array is bound before any scalar, since "too large for memory" explains a huge problem
/// better than the first `i32` that it overflows.
Instance bind_arrays(const Kernel& kernel, const std::vector<Value>& sizes) {
    Instance instance;
    for (const Argument& argument : kernel.arguments) {
        instance.arguments.push_back(argument.value ? BoundArgument{}
                                                    : bind_array(argument, sizes));
        const int copies =
            1 + (is_input(argument.role) ? 1 : 0) + (is_output(argument.role) ? 1 : 0);
        instance.memory_bytes += copies * array_bytes(argument, instance.arguments.back());
    }
    return instance;
}

} // namespace

Value bind_scalar(ElementType type, const expression::Expression& value,
                  const std::vector<Value>& sizes) {
    const auto checked = [&](Value scalar, bool fits) {
        if (!fits) {
            throw InputError(fmt::format("{}: {} does not fit the type {}", value.place(),
                                         to_text(scalar), to_text(type)));
        }
        return scalar;
    };
    return with_element_type(type, [&]<class T>(T) {
        if constexpr (Floating<T>) {
            const double real = value.real(sizes);
            return checked(real, std::abs(real) <= range_of(type).highest);
        } else {
            const std::int64_t integer = value.integer(sizes);
            return checked(integer, std::in_range<T>(integer) &&
                                        (type != ElementType::boolean || integer <= 1));
        }
    });
}

bool fits_type(const Fill& fill, ElementType type) {
    const auto [lowest, highest] = range_of(type);
    const bool whole = fill.low == std::floor(fill.low) && fill.high == std::floor(fill.high);
    return fill.low >= lowest && fill.low < highest + 1 && fill.high <= highest + 1 &&
           (whole || is_floating(type));
}

Fill bind_fill(Fill fill, ElementType type, const Problem& problem) {
    if (fill.bounds.empty()) {
        return fill;
    }
    fill.low = fill.bounds[0].real(size_values(problem));
    fill.high = fill.bounds[1].real(size_values(problem));
    if (fill.low >= fill.high || !fits_type(fill, type)) {
        throw InputError(fmt::format(
            "{}: for {} the bounds are [{}, {}], and they must rise and fit the type {}",
            fill.bounds[1].place(), to_text(problem), fill.low, fill.high, to_text(type)));
    }
    return fill;
}

Problem complete_problem(const Kernel& kernel, const Problem& given) {
    Problem problem = kernel.problem;
    for (const auto& [name, size] : given) {
        if (!problem.contains(name)) {
            throw InputError(fmt::format(R"(problem: {} has no size "{}" ({}))", kernel.name, name,
                                         suggest(name, keys_of(kernel.problem), "sizes")));
        }
        problem[name] = size;
    }
    return problem;
}

std::vector<Value> size_values(const Problem& problem) {
    std::vector<Value> values;
    for (const auto& [name, size] : problem) {
        values.emplace_back(size);
    }
    return values;
}

std::vector<Value> scope_values(const Kernel& kernel, const Problem& problem,
                                const Settings& settings) {
    std::vector<Value> values = size_values(problem);
    for (const Parameter& parameter : kernel.parameters) {
        const auto given = settings.find(parameter.name);
        values.push_back(given == settings.end() ? parameter.preferred : given->second);
    }
    return values;
}

Instance instantiate(const Kernel& kernel, const Problem& problem, const Settings& settings) {
    const std::vector<Value> sizes = scope_values(kernel, problem, settings);
    Instance instance = bind_arrays(kernel, sizes);
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        if (const Argument& argument = kernel.arguments[i]; argument.value) {
            instance.arguments[i].scalar = bind_scalar(argument.type, *argument.value, sizes);
        } else if (!argument.fill.bounds.empty()) {
            bind_fill(argument.fill, argument.type, problem);
        }
    }
    if (kernel.work_bytes) {
        instance.work_bytes = kernel.work_bytes->real(sizes);
    }
    if (kernel.work_flops) {
        instance.work_flops = kernel.work_flops->real(sizes);
    }
    return instance;
}

void check_memory(const Kernel& kernel, const Problem& problem, std::int64_t memory_bytes,
                  std::string_view platform) {
    const Instance instance = bind_arrays(kernel, scope_values(kernel, problem, {}));
    if (instance.memory_bytes <= static_cast<double>(memory_bytes)) {
        return;
    }
    const auto i = std::ranges::max_element(instance.arguments, {}, &BoundArgument::elements) -
                   instance.arguments.begin();
    const std::string& place = kernel.arguments[i].shape.front().place();
    throw InputError(fmt::format(
        R"({}shape: "{}" takes {}; with the other arrays and the copies kept for )"
        "verifying, the problem {} needs {}, and {} has {} of memory; choose a smaller problem",
        place.substr(0, place.rfind("shape")), kernel.arguments[i].name,
        bytes_text(array_bytes(kernel.arguments[i], instance.arguments[i])), to_text(problem),
        bytes_text(instance.memory_bytes), platform,
        bytes_text(static_cast<double>(memory_bytes))));
}

} // namespace crosstune::inline kernel
