#include "tuner/kernel/device_program.hpp"

#include "tuner/kernel/instance.hpp"
#include "tuner/kernel/placeholders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace crosstune::inline kernel {
namespace {

using Values = std::vector<Value>;

/// Far beyond any device, and small enough that products of three do not overflow a double.
constexpr double largest_size = 0x1p52;

[[noreturn]] void refuse(const expression::Expression& expression, double value, const char* rule) {
    throw InputError(fmt::format(R"({}: "{}" is {}, and {})", expression.place(), expression.text(),
                                 value, rule));
}

double bounded(const expression::Expression& expression, const Values& values, double least,
               const char* rule) {
    const double value = expression.real(values);
    if (std::isnan(value) || value < least) {
        refuse(expression, value, rule);
    }
    return std::min(value, largest_size);
}

std::int64_t blocks_along(const AxisRule& axis, const Values& values) {
    if (!axis.size) {
        return 1;
    }
    double divisor = 1;
    for (const expression::Expression& factor : axis.divisors) {
        divisor *= std::trunc(bounded(factor, values, 1, "a grid's divisor must be at least 1"));
    }
    return std::llround(
        std::ceil(bounded(*axis.size, values, 0, "a grid cannot be negative") / divisor));
}

std::string entry_with(const std::string& entry, const Settings& settings) {
    std::string spelled;
    for (auto at = entry.begin(); at != entry.end();) {
        const auto end = std::find_if(
            at, entry.end(), [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
        const std::string word(at, std::max(end, at + 1));
        spelled += settings.contains(word) ? macro_text(settings.at(word)) : word;
        at += std::ssize(word);
    }
    return spelled;
}

Launch launch_from(const LaunchRule& rule, const Values& values, const Settings& settings) {
    Launch launch{.entry = entry_with(rule.entry, settings)};
    for (std::size_t d = 0; d < rule.axes.size(); ++d) {
        const AxisRule& axis = rule.axes[d];
        if (axis.block) {
            bounded(*axis.block, values, 1, "a block has at least 1 thread along each axis");
            launch.geometry.block[d] = axis.block->integer(values);
        }
        launch.geometry.grid[d] = blocks_along(axis, values);
    }
    if (rule.shared_bytes) {
        launch.geometry.shared_bytes = std::llround(
            std::ceil(bounded(*rule.shared_bytes, values, 0, "a size cannot be negative")));
    }
    for (const auto& [position, type, value] : rule.arguments) {
        launch.arguments.push_back(
            {position, type,
             value ? std::optional(bind_scalar(type, *value, values)) : std::nullopt});
    }
    return launch;
}

} // namespace

std::vector<Launch> launches_of(const std::vector<Stage>& stages, const Kernel& kernel,
                                const Problem& problem, const Settings& settings) {
    Values values = scope_values(kernel, problem, settings);
    values.emplace_back();
    std::vector<Launch> launches;
    for (const Stage& stage : stages) {
        const std::int64_t steps = stage.repeat ? stage.repeat->integer(values) : 1;
        if (stage.repeat && (steps < 0 || steps > (max_launches - std::ssize(launches)) /
                                                      std::ssize(stage.launches))) {
            refuse(*stage.repeat, static_cast<double>(steps), "a call has 0 to 200000 launches");
        }
        for (std::int64_t step = 0; step < steps; ++step) {
            values.back() = step;
            for (const LaunchRule& rule : stage.launches) {
                if (Launch launch = launch_from(rule, values, settings);
                    !contains(launch.geometry.grid, 0)) {
                    launches.push_back(std::move(launch));
                }
            }
        }
    }
    return launches;
}

std::vector<std::string> entries_of(const std::vector<Stage>& stages, const Settings& settings) {
    std::vector<std::string> entries;
    for (const Stage& stage : stages) {
        for (const LaunchRule& rule : stage.launches) {
            if (const std::string entry = entry_with(rule.entry, settings);
                !contains(entries, entry)) {
                entries.push_back(entry);
            }
        }
    }
    return entries;
}

std::vector<ArgumentRule> usual_arguments(const Kernel& kernel) {
    std::vector<ArgumentRule> rules;
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const Argument& argument = kernel.arguments[i];
        if (!argument.field &&
            (argument.memory != Memory::constant || has_memory_arguments(kernel))) {
            rules.push_back({.position = i});
        }
    }
    return rules;
}

bool is_host_source(const Kernel& kernel, const std::string& path) {
    return !contains(kernel.sources, path) &&
           std::ranges::any_of(std::array{".c", ".cpp", ".cc", ".cxx", ".py"},
                               [&](const char* ending) { return path.ends_with(ending); });
}

} // namespace crosstune::inline kernel
