#include "tuner/kernel/portable/portable_settings.hpp"

#include "tuner/kernel/portable/portable_table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::inline kernel {

namespace {

const PortableSetting* find_setting(std::string_view name) {
    const auto found = std::ranges::find(portable_table(), name, &PortableSetting::name);
    return found == portable_table().end() ? nullptr : &*found;
}

/// Calls `visit` with each setting of the back end's queue, and with what it is there.
template <class Visit>
void for_each_setting(Backend backend, Visit visit) {
    for (const PortableSetting& setting : portable_table()) {
        for (const SettingOnQueue& there : setting.queues) {
            if (there.queue == traits_of(backend).queue) {
                visit(setting, there);
            }
        }
    }
}

void check_value(const PortableSetting& setting, const Value& value) {
    std::string wanted;
    if (!setting.choices.empty() && !contains(setting.choices, value)) {
        std::vector<std::string> words;
        for (const Value& choice : setting.choices) {
            words.push_back(to_text(choice));
        }
        wanted = "one of " + join(words);
    } else if (std::holds_alternative<bool>(setting.usual)) {
        wanted = expression::loosely_equal(value, true) || expression::loosely_equal(value, false)
                     ? ""
                     : "true or false";
    } else if (std::holds_alternative<std::int64_t>(setting.usual)) {
        const auto* number = std::get_if<std::int64_t>(&value);
        if (number == nullptr || *number < setting.least || *number > setting.most) {
            wanted = fmt::format("an integer from {} to {}", setting.least, setting.most);
        }
    }
    if (!wanted.empty()) {
        throw InputError(fmt::format("expected {}, not {}", wanted, to_text(value)));
    }
}

/// As C++ and its preprocessor both take it.
std::string in_code(const PortableSetting& setting, const Settings& settings) {
    if (std::holds_alternative<bool>(setting.usual)) {
        return portable_flag(settings, setting.name) ? "true" : "false";
    }
    return to_text(portable_setting(settings, setting.name));
}

} // namespace

std::vector<Parameter> standard_parameters(Backend backend, int loop_depth, bool has_layout) {
    std::vector<Parameter> parameters;
    for_each_setting(backend, [&](const PortableSetting& setting, const SettingOnQueue& there) {
        const auto& values =
            there.values[std::min<std::size_t>(loop_depth, there.values.size()) - 1];
        if (!values.empty() && (has_layout || setting.name != "layout")) {
            parameters.push_back({setting.name, values, setting.usual, false});
        }
    });
    return parameters;
}

std::vector<std::string> standard_constraints(Backend backend) {
    std::vector<std::string> constraints;
    for_each_setting(backend, [&](const PortableSetting&, const SettingOnQueue& there) {
        if (there.constraint != nullptr) {
            constraints.emplace_back(there.constraint);
        }
    });
    return constraints;
}

std::vector<std::string> portable_setting_names() { return names_of(portable_table()); }

std::vector<std::string> portable_setting_names(Backend backend) {
    std::vector<std::string> names;
    for_each_setting(backend, [&](const PortableSetting& setting, const SettingOnQueue&) {
        names.push_back(setting.name);
    });
    return names;
}

bool is_applied_at_launch(const std::string& name, Backend backend) {
    bool found = false;
    for_each_setting(backend, [&](const PortableSetting& setting, const SettingOnQueue& there) {
        found = found || (setting.name == name && there.applied == Applied::at_launch);
    });
    return found;
}

std::vector<std::string> settings_without_effect(const Platform& platform,
                                                 const Settings& settings) {
    std::vector<std::string> names;
    for_each_setting(
        platform.backend, [&](const PortableSetting& setting, const SettingOnQueue& there) {
            if (there.has_no_effect != nullptr && there.has_no_effect(settings, platform.cores)) {
                names.push_back(setting.name);
            }
        });
    return names;
}

std::string queue_arguments(Backend backend, const Settings& settings) {
    std::vector<std::string> arguments;
    for_each_setting(backend, [&](const PortableSetting& setting, const SettingOnQueue& there) {
        if (there.applied == Applied::queue_argument) {
            arguments.push_back(in_code(setting, settings));
        }
    });
    return join(arguments);
}

std::map<std::string, std::string> queue_macros(Backend backend, const Settings& settings) {
    std::map<std::string, std::string> macros;
    for_each_setting(backend, [&](const PortableSetting& setting, const SettingOnQueue& there) {
        if (there.applied == Applied::macro) {
            const std::string value = in_code(setting, settings);
            macros[upper_case("crosstune_" + to_text(there.queue) + "_" + setting.name)] =
                there.spell != nullptr ? there.spell(value) : value;
        }
    });
    return macros;
}

void adopt_if_portable(Parameter& parameter) {
    const PortableSetting* setting = find_setting(parameter.name);
    if (setting == nullptr) {
        return;
    }
    parameter.is_macro = false;
    for (const Value& value : parameter.values) {
        check_value(*setting, value);
    }
    const auto usual = std::ranges::find_if(parameter.values, [&](const Value& value) {
        return expression::loosely_equal(value, setting->usual);
    });
    if (usual != parameter.values.end()) {
        parameter.preferred = *usual;
    } else if (parameter.name == "threads") {
        parameter.preferred = *std::ranges::max_element(parameter.values);
    }
}

bool is_portable_setting(const Kernel& kernel, std::string_view name) {
    return is_portable(kernel) && find_setting(name) != nullptr;
}

const Value& portable_setting(const Settings& settings, const std::string& name) {
    const auto found = settings.find(name);
    return found == settings.end() ? find_setting(name)->usual : found->second;
}

std::int64_t portable_number(const Settings& settings, const std::string& name) {
    return std::get<std::int64_t>(portable_setting(settings, name));
}

bool portable_flag(const Settings& settings, const std::string& name) {
    return expression::loosely_equal(portable_setting(settings, name), true);
}

launch_settings launch_of(const Settings& settings) {
    const auto number = [&settings](const char* name) { return portable_number(settings, name); };
    const std::vector<Value>& schedules = find_setting("schedule")->choices;
    const auto schedule = std::ranges::find(schedules, portable_setting(settings, "schedule"));
    return {.teams = number("teams"),
            .threads = static_cast<int>(number("threads")),
            .collapse = static_cast<int>(number("collapse")),
            .tile = {number("tile_x"), number("tile_y"), number("tile_z")},
            .schedule = static_cast<schedule_kind>(schedule - schedules.begin()),
            .block_y = static_cast<int>(number("block_y")),
            .prefetch = static_cast<int>(number("prefetch"))};
}

std::string layout_of(const Argument& array, const Settings& settings) {
    const auto found = settings.find(array.layout);
    return found == settings.end() || array.layout == "row" ? array.layout : to_text(found->second);
}

} // namespace crosstune::inline kernel
