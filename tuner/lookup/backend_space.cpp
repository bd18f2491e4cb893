#include "tuner/lookup/backend_space.hpp"

#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/device_program.hpp"
#include "tuner/kernel/instance.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::lookup {

BackendSpace::BackendSpace(const SpaceDescription& description, const SettingsFile& file,
                           const std::string& place)
    : backends_(description.backends) {
    if (backends_.empty()) {
        throw InputError(place + ": backends: name at least one");
    }
    kernel_.name = file.kernel;
    kernel_.problem = file.problem;
    kernel_.stated_default = description.stated_default;
    for (const ParameterDescription& parameter : description.parameters) {
        if (!contains(parameter.values, parameter.preferred)) {
            throw InputError(fmt::format("{}: the preferred value of {} is not among its values",
                                         place, parameter.name));
        }
        kernel_.parameters.push_back({parameter.name, parameter.values, parameter.preferred,
                                      parameter.is_macro, parameter.is_used});
        preferred_[parameter.name] = parameter.preferred;
        if (parameter.at_launch) {
            at_launch_.push_back(parameter.name);
        }
    }
    const expression::Scope scope{keys_of(file.problem), names_of(kernel_.parameters)};
    for (const std::string& text : description.constraints) {
        kernel_.constraints.emplace_back(text, scope, place + ": constraints");
    }
    expression::Scope with_step = scope;
    with_step.parameters.emplace_back("step");
    for (const Need& need : description.needs) {
        needs_.push_back({need.resource,
                          expression::Expression(need.amount, with_step, place + ": needs"),
                          expression::Expression(need.steps, with_step, place + ": needs")});
    }
}

Settings BackendSpace::compiled_part(Settings settings) const {
    for (const std::string& name : at_launch_) {
        settings.erase(name);
    }
    for (const Parameter& parameter : kernel_.parameters) {
        if (!parameter.is_used) {
            settings.erase(parameter.name);
        }
    }
    return settings;
}

bool BackendSpace::fits(const Problem& problem, const Settings& settings,
                        const ResourceLimits& limits) const {
    if (needs_.empty() || limits.empty()) {
        return true;
    }
    std::vector<Value> values = scope_values(kernel_, problem, settings);
    values.emplace_back(std::int64_t{0});
    const auto is_met = [&](const Amount& need) {
        const auto limit = limits.find(need.resource);
        if (limit == limits.end()) {
            return true;
        }
        const bool varies = need.amount.names_needed() == values.size();
        const std::int64_t steps = std::min(need.steps.integer(values), varies ? max_launches : 1);
        for (std::int64_t step = 0; step < steps; ++step) {
            values.back() = step;
            if (need.amount.real(values) > static_cast<double>(limit->second)) {
                return false;
            }
        }
        return true;
    };
    try {
        return std::ranges::all_of(needs_, is_met);
    } catch (const InputError&) {
        return false; // A launch that cannot be sized cannot be made.
    }
}

ResourceLimits limits_on(Backend backend, ResourceLimits stated) {
    // Shared memory differs from card to card, as everything does under OpenCL.
    static const ResourceLimits of_every_gpu{
        {"threads", 1024},     {"block_x", 1024}, {"block_y", 1024}, {"block_z", 64},
        {"grid_x", INT32_MAX}, {"grid_y", 65535}, {"grid_z", 65535}, {"shared_bytes", INT64_MAX}};
    for (const auto& [resource, most] : stated) {
        if (!of_every_gpu.contains(resource)) {
            throw InputError(fmt::format(R"(limits: unknown resource "{}" ({}))", resource,
                                         suggest(resource, keys_of(of_every_gpu), "resources")));
        }
    }
    if (runs_cuda(backend)) {
        stated.insert(of_every_gpu.begin(), of_every_gpu.end());
    }
    return stated;
}

std::vector<std::string> library_settings_of(const Kernel& kernel) {
    std::vector<std::string> names;
    for (const Parameter& parameter : kernel.parameters) {
        if (!parameter.is_macro) {
            names.push_back(parameter.name);
        }
    }
    return names;
}

} // namespace crosstune::lookup
