// Measured points, with each parameter's values numbered.
#pragma once

#include "schema/value.hpp"

#include <optional>
#include <span>
#include <vector>

namespace crosstune::analysis {

/// A value's position in its axis.
using Level = std::uint32_t;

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
    /// A row of one level for each axis, for each point.
    std::vector<Level> levels;
    /// For each point, its share of the fastest one's speed; 0 if it failed.
    std::vector<double> efficiency;

    [[nodiscard]] std::span<const Level> row(std::size_t point) const {
        return std::span(levels).subspan(point * axes.size(), axes.size());
    }
};

/// From distinct settings as `encode` writes them, which is how they are stored.
PointTable make_point_table(const std::vector<std::string_view>& encoded_settings,
                            std::vector<double> efficiency);

} // namespace crosstune::analysis
