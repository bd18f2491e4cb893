#include "tuner/kernel/kernel.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::inline kernel {

const Kernel& kernel_on(const Kernel& kernel, Backend backend) {
    const auto found = kernel.by_backend.find(backend);
    return found == kernel.by_backend.end() ? kernel : *found->second;
}

const Parameter* find_parameter(const Kernel& kernel, std::string_view name) {
    const auto found = std::ranges::find(kernel.parameters, name, &Parameter::name);
    return found == kernel.parameters.end() ? nullptr : &*found;
}

Value listed_value(const Parameter& parameter, const Value& wanted) {
    std::vector<std::string> listed;
    for (const Value& value : parameter.values) {
        if (listed.emplace_back(to_text(value)) == to_text(wanted)) {
            return value;
        }
    }
    for (const Value& value : parameter.values) {
        if (expression::loosely_equal(value, wanted)) {
            return value;
        }
    }
    throw InputError(fmt::format("{} is not among the values of {}, which are {}", to_text(wanted),
                                 parameter.name, join(listed)));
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

} // namespace crosstune::inline kernel
