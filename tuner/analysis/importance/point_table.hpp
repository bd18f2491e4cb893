// Measured points, with each parameter's values numbered.
#pragma once

#include "schema/value.hpp"

#include <optional>
#include <span>
#include <vector>

namespace crosstune::analysis {

/// A value's position in its axis.
using Level = std::uint32_t;

/// Orders values, and makes equal numbers alike whatever their type. Numbers come last.
using ValueKey = std::pair<std::optional<double>, std::optional<Value>>;
ValueKey key_of(const std::optional<Value>& value);

struct Axis {
    std::string name;
    /// Ascending. Nothing stands for settings that lack the parameter.
    std::vector<std::optional<Value>> values;
    /// All values are numbers, so neighbours are likely to behave alike.
    bool is_ordered = false;
};

struct PointTable {
    /// Only the parameters with more than one value.
    std::vector<Axis> axes;
    /// The others.
    Settings constants;
    /// A row of one level for each axis, for each point.
    std::vector<Level> levels;
    /// For each point, its share of the fastest one's speed; 0 if it failed.
    std::vector<double> efficiency;

    [[nodiscard]] std::span<const Level> row(std::size_t point) const {
        return std::span(levels).subspan(point * axes.size(), axes.size());
    }
    [[nodiscard]] Settings settings(std::size_t point) const;
    /// An axis' position, or the number of axes if there is none of that name.
    [[nodiscard]] std::size_t position_of(const std::string& name) const;
    /// Of any parameter, even one that is constant or that every point lacks.
    [[nodiscard]] std::vector<std::optional<Value>> values_of(const std::string& name) const;
};

/// From settings as `encode` writes them, which is how they are stored.
PointTable make_point_table(const std::vector<std::string_view>& encoded_settings,
                            std::vector<double> efficiency);

/// The table that these points alone would give.
PointTable part_of(const PointTable& table, const std::vector<bool>& kept);

} // namespace crosstune::analysis
