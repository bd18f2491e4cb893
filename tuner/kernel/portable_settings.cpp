#include "tuner/kernel/portable_settings.hpp"

#include "tuner/kernel/backends.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune {
namespace {

using namespace std::string_literals;

/// In the order of `schedule_kind`.
const std::vector<Value> schedules{"static"s, "dynamic"s, "guided"s, "cyclic"s};
const std::vector<Value> forms{"combined"s, "split"s, "teams_simd"s, "parallel"s};

enum Places : std::uint8_t { host = 1, target = 2, gpu = 4, everywhere = 7 };

struct Word {
    Value usual;
    int places = everywhere;
    std::int64_t least = 0;
    std::int64_t most = INT32_MAX;
};

/// On the host, the usual values give the launch of a plain `omp parallel for`.
const std::map<std::string, Word> vocabulary{
    {"teams", {0L}},
    {"threads", {256L, everywhere, 1}},
    {"collapse", {1L, everywhere, 1, max_rank}},
    {"layout", {"row"s}},
    {"schedule", {"static"s, host | target}},
    {"tile_x", {0L, host}},
    {"tile_y", {0L, host}},
    {"tile_z", {0L, host}},
    {"streaming", {false, host}},
    {"interleave", {1L, host, 1, 16}},
    {"prefetch", {0L, host, 0, 1 << 20}},
    {"form", {"combined"s, target}},
    {"simd", {false, target}},
    {"block_y", {1L, gpu, 1}},
    {"items_per_thread", {1L, gpu, 1, 64}},
    {"wide_loads", {false, gpu}},
    {"min_blocks", {0L, gpu, 0, 32}},
};

std::string one_of(const std::vector<Value>& values) {
    std::vector<std::string> words;
    for (const Value& value : values) {
        words.push_back(to_text(value));
    }
    return "one of " + join(words);
}

void check_value(const std::string& name, const Word& word, const Value& value) {
    std::string wanted;
    if (name == "schedule" || name == "form") {
        const std::vector<Value>& choices = name == "form" ? forms : schedules;
        wanted = contains(choices, value) ? "" : one_of(choices);
    } else if (std::holds_alternative<bool>(word.usual)) {
        wanted = loosely_equal(value, true) || loosely_equal(value, false) ? "" : "true or false";
    } else if (name != "layout") {
        const auto* number = std::get_if<std::int64_t>(&value);
        if (number == nullptr || *number < word.least || *number > word.most) {
            wanted = fmt::format("an integer from {} to {}", word.least, word.most);
        }
    }
    if (!wanted.empty()) {
        throw InputError(fmt::format("expected {}, not {}", wanted, to_text(value)));
    }
}

using ValueLists = std::vector<std::pair<std::string, std::vector<Value>>>;

ValueLists host_values(const std::vector<Value>& depths) {
    ValueLists lists{{"teams", {0L, 16L, 256L}},
                     {"threads", {1L, 2L, 4L, 8L, 16L, 32L, 64L, 128L, 256L, 512L}},
                     {"schedule", {"static"s, "dynamic"s, "guided"s}},
                     {"streaming", {false, true}},
                     {"interleave", {1L, 2L, 4L}},
                     {"collapse", depths}};
    if (depths.size() == 1) {
        lists.push_back({"tile_x", {0L, 2048L, 262144L}});
    } else if (depths.size() == 2) {
        lists.push_back({"tile_x", {0L, 64L, 1024L}});
        lists.push_back({"tile_y", {0L, 32L}});
    } else {
        lists.push_back({"tile_y", {0L, 8L, 32L}});
        lists.push_back({"tile_z", {0L, 32L}});
    }
    return lists;
}

ValueLists target_values(const std::vector<Value>& depths) {
    return {{"teams", {0L, 16L, 256L, 4096L}},
            {"threads", {32L, 64L, 128L, 256L, 512L}},
            {"collapse", depths},
            {"form", forms},
            {"schedule", {"static"s, "cyclic"s, "dynamic"s}},
            {"simd", {false, true}}};
}

ValueLists gpu_values(const std::vector<Value>& depths) {
    return {{"teams", {0L, 1024L, 4096L, 16384L}},
            {"threads", {32L, 64L, 128L, 256L, 512L, 1024L}},
            {"collapse", depths},
            {"block_y",
             depths.size() > 1 ? std::vector<Value>{1L, 2L, 4L, 8L} : std::vector<Value>{1L}},
            {"items_per_thread", {1L, 2L, 4L, 8L}},
            {"wide_loads", {false, true}},
            {"min_blocks", {0L, 2L, 4L}}};
}

} // namespace

std::vector<Parameter> standard_parameters(Backend backend, int loop_depth, bool has_layout) {
    std::vector<Value> depths;
    for (std::int64_t depth = 1; depth <= loop_depth; ++depth) {
        depths.emplace_back(depth);
    }
    ValueLists lists = is_gpu_backend(backend)             ? gpu_values(depths)
                       : backend == Backend::openmp_target ? target_values(depths)
                                                           : host_values(depths);
    if (has_layout) {
        lists.push_back({"layout", {"row"s, "row+pad"s}});
    }
    std::vector<Parameter> parameters;
    for (const auto& [name, values] : lists) {
        parameters.push_back({name, values, vocabulary.at(name).usual, false});
    }
    return parameters;
}

std::vector<std::string> standard_constraints(Backend backend) {
    if (!is_gpu_backend(backend)) {
        return {};
    }
    return {"threads % block_y == 0", "min_blocks * threads <= 2048"};
}

void adopt_if_portable(Parameter& parameter) {
    const auto standard = vocabulary.find(parameter.name);
    if (standard == vocabulary.end()) {
        return;
    }
    parameter.is_macro = false;
    for (const Value& value : parameter.values) {
        check_value(parameter.name, standard->second, value);
    }
    const auto usual = std::ranges::find_if(parameter.values, [&](const Value& value) {
        return loosely_equal(value, standard->second.usual);
    });
    if (usual != parameter.values.end()) {
        parameter.preferred = *usual;
    } else if (parameter.name == "threads") {
        parameter.preferred = *std::ranges::max_element(parameter.values);
    }
}

std::vector<std::string> portable_setting_names() { return keys_of(vocabulary); }

bool has_meaning(const std::string& name, Backend backend) {
    const int place = is_gpu_backend(backend)             ? gpu
                      : backend == Backend::openmp_target ? target
                                                          : host;
    return (vocabulary.at(name).places & place) != 0;
}

bool is_portable_setting(const Kernel& kernel, std::string_view name) {
    return kernel.language == Language::portable && vocabulary.contains(std::string(name));
}

const Value& portable_setting(const Settings& settings, const std::string& name) {
    const auto found = settings.find(name);
    return found == settings.end() ? vocabulary.at(name).usual : found->second;
}

std::int64_t portable_number(const Settings& settings, const std::string& name) {
    return std::get<std::int64_t>(portable_setting(settings, name));
}

bool portable_flag(const Settings& settings, const std::string& name) {
    return loosely_equal(portable_setting(settings, name), true);
}

launch_settings launch_of(const Settings& settings) {
    const auto number = [&settings](const char* name) { return portable_number(settings, name); };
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

} // namespace crosstune
