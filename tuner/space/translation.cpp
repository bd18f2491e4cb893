#include "tuner/space/translation.hpp"

#include "system/errors.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/portable/portable_settings.hpp"
#include "tuner/space/space.hpp"

#include <algorithm>

namespace crosstune::space {
namespace {

/// All limits at or above the number of cores come to the same. The preferred one stands for
/// them if it can, since it is the one most likely to suit a larger device.
Value limit_for_all_cores(const Parameter& threads, std::int64_t cores, std::int64_t given) {
    if (std::get<std::int64_t>(threads.preferred) >= cores) {
        return threads.preferred;
    }
    for (const Value& value : threads.values) {
        if (std::get<std::int64_t>(value) >= cores) {
            return value;
        }
    }
    return given;
}

/// The settings that could be changed to these values, with the same launch as a result.
Settings equivalents(const Kernel& kernel, const Platform& platform, const Settings& settings) {
    Settings same;
    for (const std::string& name : settings_without_effect(platform, settings)) {
        same[name] = find_parameter(kernel, name)->preferred;
    }
    const std::int64_t threads = portable_number(settings, "threads");
    if (traits_of(platform.backend).queue == PortableQueue::host && threads >= platform.cores) {
        same["threads"] =
            limit_for_all_cores(*find_parameter(kernel, "threads"), platform.cores, threads);
    }
    return same;
}

/// One stays where a constraint needs it to have another value than its preferred one.
Settings without_unused(const Kernel& kernel, const Problem& problem, Settings settings) {
    for (const Parameter& parameter : kernel.parameters) {
        if (parameter.is_used || !settings.contains(parameter.name)) {
            continue;
        }
        auto entry = settings.extract(parameter.name);
        if (broken_constraint(kernel, problem, settings)) {
            settings.insert(std::move(entry));
        }
    }
    return settings;
}

} // namespace

Settings representative(const Kernel& whole, const Problem& problem, const Platform& platform,
                        const Settings& settings) {
    const Kernel& kernel = kernel_on(whole, platform.backend);
    Settings same = without_unused(kernel, problem, settings);
    if (!is_portable(kernel)) {
        return same;
    }
    const Settings replacements = equivalents(kernel, platform, same);
    // One replacement can lift the constraint that stood in the way of another.
    for (Settings before; before != same;) {
        before = same;
        for (const auto& [name, value] : replacements) {
            Settings changed = same;
            changed[name] = value;
            if (changed != same && !broken_constraint(kernel, problem, changed)) {
                same = changed;
            }
        }
    }
    return same;
}

bool has_equivalents(const Kernel& kernel) {
    return is_portable(kernel) || !std::ranges::all_of(kernel.parameters, &Parameter::is_used);
}

std::optional<Settings> measured_default(const Kernel& kernel, const Problem& problem,
                                         const Platform& platform) {
    try {
        const Kernel& there = kernel_on(kernel, platform.backend);
        return representative(there, problem, platform, default_settings(there, problem));
    } catch (const InputError&) {
        return std::nullopt;
    }
}

Translation translate(const Kernel& whole, const Problem& problem, const Platform& destination,
                      const Settings& settings) {
    const Kernel& kernel = kernel_on(whole, destination.backend);
    Translation translation;
    Settings carried;
    for (const auto& [name, value] : settings) {
        if (find_parameter(kernel, name) == nullptr) {
            translation.dropped.push_back(name);
        } else {
            carried[name] = value;
        }
    }
    for (const Parameter& parameter : kernel.parameters) {
        if (parameter.is_used && carried.emplace(parameter.name, parameter.preferred).second) {
            translation.defaulted.push_back(parameter.name);
        }
    }
    translation.settings = broken_constraint(kernel, problem, carried)
                               ? carried
                               : representative(kernel, problem, destination, carried);
    for (const auto& [name, value] : carried) {
        if (!translation.settings.contains(name)) {
            translation.dropped.push_back(name);
        } else if (translation.settings.at(name) != value) {
            translation.equivalent.push_back(name);
        }
    }
    return translation;
}

} // namespace crosstune::space
