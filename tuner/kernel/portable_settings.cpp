#include "tuner/kernel/portable_settings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune {
namespace {

using namespace std::string_literals;

const std::vector<Value> schedules{"static"s, "dynamic"s, "guided"s};

/// The defaults give the launch of a plain `omp parallel for`.
const Settings vocabulary{
    {"teams", 0L},           {"threads", 256L},    {"collapse", 1L},
    {"schedule", "static"s}, {"tile_x", 0L},       {"tile_y", 0L},
    {"tile_z", 0L},          {"streaming", false}, {"layout", "row"s},
};

void check_value(const std::string& name, const Value& value) {
    std::string wanted;
    if (name == "schedule") {
        wanted = contains(schedules, value) ? "" : "static, dynamic or guided";
    } else if (name == "streaming") {
        wanted = loosely_equal(value, true) || loosely_equal(value, false) ? "" : "true or false";
    } else if (name != "layout") {
        const std::int64_t least = name == "threads" || name == "collapse" ? 1 : 0;
        const std::int64_t most = name == "collapse" ? max_rank : INT32_MAX;
        const auto* number = std::get_if<std::int64_t>(&value);
        if (number == nullptr || *number < least || *number > most) {
            wanted = fmt::format("an integer from {} to {}", least, most);
        }
    }
    if (!wanted.empty()) {
        throw InputError(fmt::format("expected {}, not {}", wanted, to_text(value)));
    }
}

const Value& setting(const Settings& settings, const std::string& name) {
    const auto found = settings.find(name);
    return found == settings.end() ? vocabulary.at(name) : found->second;
}

} // namespace

std::vector<Parameter> standard_parameters(int loop_depth, bool has_layout) {
    std::vector<Parameter> parameters;
    const auto add = [&parameters](const std::string& name, std::vector<Value> values) {
        parameters.push_back({name, std::move(values), vocabulary.at(name), false});
    };
    add("teams", {0L, 16L, 256L});
    add("threads", {1L, 2L, 4L, 8L, 16L, 32L, 64L, 128L, 256L, 512L});
    add("schedule", schedules);
    add("streaming", {false, true});
    std::vector<Value> depths;
    for (std::int64_t depth = 1; depth <= loop_depth; ++depth) {
        depths.emplace_back(depth);
    }
    add("collapse", depths);
    if (loop_depth == 1) {
        add("tile_x", {0L, 2048L, 262144L});
    } else if (loop_depth == 2) {
        add("tile_x", {0L, 64L, 1024L});
        add("tile_y", {0L, 32L});
    } else {
        add("tile_y", {0L, 8L, 32L});
        add("tile_z", {0L, 32L});
    }
    if (has_layout) {
        add("layout", {"row"s, "row+pad"s});
    }
    return parameters;
}

void adopt_if_portable(Parameter& parameter) {
    const auto standard = vocabulary.find(parameter.name);
    if (standard == vocabulary.end()) {
        return;
    }
    parameter.is_macro = false;
    for (const Value& value : parameter.values) {
        check_value(parameter.name, value);
    }
    const auto usual = std::ranges::find_if(parameter.values, [&](const Value& value) {
        return loosely_equal(value, standard->second);
    });
    if (usual != parameter.values.end()) {
        parameter.preferred = *usual;
    } else if (parameter.name == "threads") {
        parameter.preferred = *std::ranges::max_element(parameter.values);
    }
}

bool is_portable_setting(const Kernel& kernel, std::string_view name) {
    return kernel.language == Language::portable && vocabulary.contains(std::string(name));
}

launch_settings launch_of(const Settings& settings) {
    const auto integer = [&settings](const char* name) {
        return std::get<std::int64_t>(setting(settings, name));
    };
    const auto schedule = std::ranges::find(schedules, setting(settings, "schedule"));
    return {.teams = integer("teams"),
            .threads = static_cast<int>(integer("threads")),
            .collapse = static_cast<int>(integer("collapse")),
            .tile = {integer("tile_x"), integer("tile_y"), integer("tile_z")},
            .schedule = static_cast<schedule_kind>(schedule - schedules.begin())};
}

bool streams(const Settings& settings) {
    return loosely_equal(setting(settings, "streaming"), true);
}

std::string layout_of(const Argument& array, const Settings& settings) {
    const auto found = settings.find(array.layout);
    return found == settings.end() || array.layout == "row" ? array.layout : to_text(found->second);
}

} // namespace crosstune
