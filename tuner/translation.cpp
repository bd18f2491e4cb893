#include "tuner/translation.hpp"

#include "tuner/kernel/portable_settings.hpp"
#include "tuner/space.hpp"

namespace crosstune {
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

} // namespace

Settings representative(const Kernel& kernel, const Problem& problem, const Platform& platform,
                        const Settings& settings) {
    if (kernel.language != Language::portable || platform.backend != Backend::openmp) {
        return settings;
    }
    Settings same = settings;
    const auto replace = [&](const char* name, const Value& value) {
        Settings changed = same;
        changed[name] = value;
        if (changed != same && !broken_constraint(kernel, problem, changed)) {
            same = changed;
        }
    };
    const int threads = launch_of(settings).threads;
    // One replacement can lift the constraint that stood in the way of another.
    for (Settings before; before != same;) {
        before = same;
        if (threads >= platform.cores) {
            replace("threads", limit_for_all_cores(*find_parameter(kernel, "threads"),
                                                   platform.cores, threads));
        }
        // One thread takes the tiles in order, however they are grouped and handed out.
        if (threads == 1 || platform.cores == 1) {
            replace("teams", find_parameter(kernel, "teams")->preferred);
            replace("schedule", find_parameter(kernel, "schedule")->preferred);
        }
    }
    return same;
}

Translation translate(const Kernel& kernel, const Problem& problem, const Platform& destination,
                      const Settings& settings) {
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
        if (carried.emplace(parameter.name, parameter.preferred).second) {
            translation.defaulted.push_back(parameter.name);
        }
    }
    translation.settings = broken_constraint(kernel, problem, carried)
                               ? carried
                               : representative(kernel, problem, destination, carried);
    for (const auto& [name, value] : carried) {
        if (translation.settings.at(name) != value) {
            translation.equivalent.push_back(name);
        }
    }
    return translation;
}

} // namespace crosstune
