#include "server/queries/overviews/overviews.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::queries {
namespace {

constexpr std::size_t most_bands = 40;

/// One parameter's level at each point of a table.
class LevelReader {
public:
    LevelReader(const analysis::PointTable& table, const std::string& name)
        : table_(table), axis_(table.position_of(name)) {}

    analysis::Level operator()(std::size_t point) const {
        return axis_ < table_.axes.size() ? table_.row(point)[axis_] : 0;
    }

private:
    const analysis::PointTable& table_;
    std::size_t axis_;
};

/// Fills `bands` from the values within the limits. Returns each platform's band for each level.
std::vector<std::vector<std::int64_t>> divide_into_bands(const std::vector<LimitedSpace>& spaces,
                                                         const std::string& name,
                                                         std::vector<HeatMapBand>& bands) {
    std::map<analysis::ValueKey, std::optional<Value>> used;
    for (const LimitedSpace& limited : spaces) {
        const auto values = limited.space->table.values_of(name);
        const LevelReader level(limited.space->table, name);
        std::vector<bool> seen(values.size());
        for (std::size_t point = 0; point < limited.within.size(); ++point) {
            if (limited.within[point] && !seen[level(point)]) {
                seen[level(point)] = true;
                used.emplace(analysis::key_of(values[level(point)]), values[level(point)]);
            }
        }
    }
    const std::size_t band_size = (used.size() + most_bands - 1) / most_bands;
    std::map<analysis::ValueKey, std::int64_t> band_of;
    std::size_t filled = band_size;
    for (const auto& [key, value] : used) {
        // Numbers come last, and share no band with anything else.
        if (filled == band_size || (key.first && !analysis::key_of(bands.back().last).first)) {
            bands.push_back({.first = value});
            filled = 0;
        }
        ++filled;
        bands.back().last = value;
        band_of[key] = std::ssize(bands) - 1;
    }
    std::vector<std::vector<std::int64_t>> by_platform;
    for (const LimitedSpace& limited : spaces) {
        auto& own = by_platform.emplace_back();
        for (const std::optional<Value>& value : limited.space->table.values_of(name)) {
            own.push_back(band_of[analysis::key_of(value)]);
        }
    }
    return by_platform;
}

} // namespace

HeatMap heat_map_of(const std::vector<LimitedSpace>& spaces, const std::string& x,
                    const std::string& y) {
    const std::vector<std::string> names = parameters_of(spaces);
    for (const std::string& name : {x, y}) {
        if (!spaces.empty() && !contains(names, name)) {
            throw InputError(fmt::format(R"(unknown parameter "{}" ({}))", name,
                                         suggest(name, names, "parameters")));
        }
    }
    HeatMap map;
    const auto columns = divide_into_bands(spaces, x, map.x);
    const auto rows = divide_into_bands(spaces, y, map.y);
    for (std::size_t platform = 0; platform < spaces.size(); ++platform) {
        const auto& [series, space, within] = spaces[platform];
        const LevelReader x_level(space->table, x);
        const LevelReader y_level(space->table, y);
        std::vector<HeatMapCell> cells(map.x.size() * map.y.size());
        double fastest = 0;
        for (const std::uint32_t point : space->ranked) {
            if (!within[point]) {
                continue;
            }
            const double efficiency = space->table.efficiency[point];
            const double time_ns = space->points[point].time_ns;
            const std::int64_t column = columns[platform][x_level(point)];
            const std::int64_t row = rows[platform][y_level(point)];
            HeatMapCell& cell = cells[row * map.x.size() + column];
            fastest = std::max(fastest, efficiency);
            if (cell.points == 0) {
                cell = {.platform = series.platform.name,
                        .x = column,
                        .y = row,
                        .time_ns = time_ns > 0 ? std::optional(time_ns) : std::nullopt,
                        .efficiency = fastest > 0 ? efficiency / fastest : 0};
            }
            ++cell.points;
            cell.failed += space->points[point].status == Status::ok ? 0 : 1;
        }
        std::ranges::copy_if(cells, std::back_inserter(map.cells),
                             [](const HeatMapCell& cell) { return cell.points > 0; });
    }
    return map;
}

} // namespace crosstune::queries
