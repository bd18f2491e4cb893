#include "tuner/regions/region_kernel.hpp"

#include "schema/json/json.hpp"
#include "tuner/manifest/manifest.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

namespace crosstune::regions {
namespace {

/// A parameter, and its position in a launch's values. The first of its values is the default.
struct LaunchParameter {
    const char* name;
    std::size_t position;
    std::vector<Model> models;
    std::vector<std::int64_t> numbers;
    /// In place of numbers: a launch has the position in this list.
    std::vector<std::string> words;
};

const std::vector<LaunchParameter>& launch_parameters() {
    const std::vector<std::int64_t> threads{0,  1,  2,  3,  4,   6,   8,   12,  16,  24,
                                            32, 48, 64, 96, 128, 192, 256, 512, 1024};
    const std::vector<std::int64_t> teams{0, 1, 2, 4, 8, 16, 32, 64, 128, 512, 2048, 8192, 32768};
    const std::vector<std::int64_t> tiles{0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512};
    const std::vector<std::int64_t> items{0,   1,   2,   3,   4,   5,    8,    10,   16,
                                          20,  25,  32,  48,  50,  64,   100,  125,  128,
                                          192, 200, 250, 256, 512, 1000, 1024, 2048, 4096};
    const std::vector<std::string> steps{"default", "smallest", "small",
                                         "medium",  "large",    "largest"};
    using enum Model;
    static const std::vector<LaunchParameter> table{
        {"threads", 0, {openmp}, threads},
        {"schedule", 1, {openmp}, {}, {"default", "static", "dynamic", "guided"}},
        {"chunk", 2, {openmp}, {0, 1, 8, 64, 512}},
        {"teams", 0, {openmp_target}, teams},
        {"thread_limit", 1, {openmp_target}, threads},
        {"gangs", 0, {openacc}, teams},
        {"workers", 1, {openacc}, {0, 1, 2, 4, 8, 16}},
        {"vector", 2, {openacc}, {0, 32, 64, 128, 256}},
        {"tile_0", 0, {kokkos}, tiles},
        {"tile_1", 1, {kokkos}, tiles},
        {"tile_2", 2, {kokkos}, tiles},
        {"tile_3", 3, {kokkos}, tiles},
        {"tile_4", 4, {kokkos}, tiles},
        {"tile_5", 5, {kokkos}, tiles},
        {"team_size", kokkos_tiles, {kokkos}, {}, steps},
        {"vector_length", kokkos_tiles + 1, {kokkos}, {}, steps},
        {"local_x", 0, {opencl}, items},
        {"local_y", 1, {opencl}, items},
        {"local_z", 2, {opencl}, items}};
    return table;
}

const LaunchParameter& launch_parameter(const std::string& name) {
    const auto found = std::ranges::find(launch_parameters(), name, &LaunchParameter::name);
    if (found == launch_parameters().end()) {
        throw InputError("a region has no parameter " + name);
    }
    return *found;
}

Json region_manifest(const std::string& name, const std::vector<std::string>& parameters) {
    Json manifest{{"name", name}, {"language", "region"}, {"parameters", Json::object()}};
    for (const std::string& parameter : parameters) {
        const LaunchParameter& row = launch_parameter(parameter);
        manifest["parameters"][parameter] = row.words.empty() ? Json(row.numbers) : Json(row.words);
    }
    return manifest;
}

bool is_worth_trying(const RegionRecord& region, const LaunchParameter& row, std::int64_t value) {
    const bool is_power = std::has_single_bit(static_cast<std::uint64_t>(value));
    switch (region.model) {
    case Model::openmp:
        // GCC's runtime ends the threads that a smaller team leaves over, with their own data.
        return row.position != 0 ||
               (value < region.device && (is_power || 2 * value > region.device) &&
                (value == 1 || !region.has_thread_local_data));
    case Model::openmp_target:
        return is_power && (region.limit > 0 ? value <= region.limit : value >= 64);
    case Model::openacc: return row.position != 0 || value >= 64;
    case Model::opencl: {
        const std::int64_t size = region.range.at(row.position);
        return size % value == 0 && (is_power || size % 64 != 0);
    }
    case Model::kokkos: break;
    }
    return true;
}

std::vector<std::string> constraints_for(const RegionRecord& region,
                                         const std::vector<std::string>& names) {
    const std::string product = join(names, " * ");
    const std::string unchanged = join(names, " + ") + " == 0";
    if (contains(names, "schedule")) {
        const auto& words = launch_parameter("schedule").words;
        return {
            "chunk in (0, 1, 64) if schedule == 'static' else chunk in (1, 64) if schedule == "
            "'guided' else (chunk == 0) == (schedule == 'default')",
            fmt::format("schedule != '{}' or chunk != {}",
                        region.usual[1] > 0 && region.usual[1] < 4 ? words[region.usual[1]] : "",
                        region.usual[2]),
            contains(names, "threads") ? "threads != 1 or chunk == 0" : "True"};
    }
    if (region.model == Model::openmp_target && region.limit > 0) {
        return {fmt::format("{} <= {}", product, region.limit)};
    }
    if (region.model == Model::opencl) {
        return {fmt::format("{} or min(4, {}) <= {} <= {}", unchanged,
                            region.range[0] * std::max<std::int64_t>(region.range[1], 1), product,
                            region.limit)};
    }
    if (contains(names, "tile_0")) {
        return {fmt::format("{} or 32 <= {} <= 512", unchanged, product)};
    }
    return {};
}

} // namespace

std::string model_name(Model model) {
    return std::array{"openmp", "openmp_target", "openacc", "kokkos", "opencl"}.at(
        static_cast<std::size_t>(model));
}

std::vector<std::string> parameters_of(const RegionRecord& region) {
    std::vector<std::string> names;
    for (const LaunchParameter& row : launch_parameters()) {
        if (contains(row.models, region.model) && (region.open >> row.position & 1) != 0) {
            names.emplace_back(row.name);
        }
    }
    return names;
}

package::Package region_package(const std::string& name, const std::string& code,
                                const Problem& problem,
                                const std::vector<std::string>& parameters) {
    Json manifest = region_manifest(name, parameters);
    manifest["code"] = code;
    for (const auto& [size, value] : problem) {
        manifest["problem"][size] = value;
    }
    return package::open_package({.files = {{"kernel.json", dump_json(manifest, 2)}}});
}

Kernel kernel_to_search(const RegionRecord& region) {
    const std::vector<std::string> names = parameters_of(region);
    Json manifest = region_manifest("region", names);
    for (const std::string& name : names) {
        LaunchParameter row = launch_parameter(name);
        std::erase_if(row.numbers, [&](std::int64_t value) {
            return value != 0 && !is_worth_trying(region, row, value);
        });
        if (row.words.empty()) {
            manifest["parameters"][name] = row.numbers;
        }
    }
    manifest["constraints"] = constraints_for(region, names);
    return manifest::parse_kernel(dump_json(manifest), "region");
}

std::optional<std::string> obstacle_to(const RegionRecord& region, const Settings& settings) {
    const LaunchValues values = launch_values(settings);
    std::int64_t items = 1;
    for (std::size_t axis = 0; region.model == Model::opencl && axis < 3; ++axis) {
        if (values[axis] != 0 && region.range[axis] % values[axis] != 0) {
            return "the work-group does not divide the range";
        }
        items *= std::max<std::int64_t>(values[axis], 1);
    }
    if (region.model == Model::opencl && items > region.limit) {
        return fmt::format("a work-group has at most {} items here", region.limit);
    }
    return std::nullopt;
}

LaunchValues launch_values(const Settings& settings) {
    LaunchValues values{};
    for (const auto& [name, value] : settings) {
        const LaunchParameter& row = launch_parameter(name);
        values.at(row.position) =
            row.words.empty() ? std::get<std::int64_t>(value)
                              : std::ranges::find(row.words, to_text(value)) - row.words.begin();
    }
    return values;
}

Settings spelled_out(const RegionRecord& region, Settings settings) {
    const LaunchValues values = launch_values(settings);
    for (auto& [name, value] : settings) {
        const LaunchParameter& row = launch_parameter(name);
        const std::int64_t usual = region.usual.at(row.position);
        if (values[name == "chunk" ? 1 : row.position] == 0 && usual != 0) {
            value = row.words.empty()               ? Value(usual)
                    : usual < std::ssize(row.words) ? Value(row.words[usual])
                                                    : value;
        }
    }
    return settings;
}

std::optional<Problem> own_problem(const RegionRecord& region) {
    if (region.range[1] != 0) {
        Problem problem{{"nx", region.range[0]}, {"ny", region.range[1]}};
        if (region.range[2] != 0) {
            problem["nz"] = region.range[2];
        }
        return problem;
    }
    const std::int64_t trips = region.range[0] != 0            ? region.range[0]
                               : region.model == Model::openmp ? region.trips / region.calls
                                                               : 0;
    return trips > 0 ? std::optional(Problem{{"n", trips}}) : std::nullopt;
}

} // namespace crosstune::regions
