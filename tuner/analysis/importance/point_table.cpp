#include "tuner/analysis/importance/point_table.hpp"

#include "schema/json/wire.hpp"

#include <algorithm>
#include <unordered_map>

namespace crosstune::analysis {
namespace {

/// Calls `visit` with the text of each `"name":value`. Parsing every point as JSON would take ten
/// times as long as all the rest, so only the distinct members are parsed.
template <class Visit>
void for_each_member(std::string_view object, Visit visit) {
    bool quoted = false;
    std::size_t start = 1;
    for (std::size_t i = 1; i < object.size(); ++i) {
        if (object[i] == '\\') {
            ++i;
        } else if (object[i] == '"') {
            quoted = !quoted;
        } else if (!quoted && (object[i] == ',' || object[i] == '}') && i > start) {
            visit(object.substr(start, i - start));
            start = i + 1;
        }
    }
}

std::optional<double> number_in(const std::optional<Value>& value) {
    if (const auto* integer = value ? std::get_if<std::int64_t>(&*value) : nullptr) {
        return static_cast<double>(*integer);
    }
    const auto* real = value ? std::get_if<double>(&*value) : nullptr;
    return real != nullptr ? std::optional(*real) : std::nullopt;
}

/// One parameter, with its values numbered as they came. Number 0 is for a point that lacks it.
struct Column {
    std::vector<std::optional<Value>> values{std::nullopt};
    std::vector<Level> of_point;
};

std::map<std::string, Column> read_columns(const std::vector<std::string_view>& points) {
    std::map<std::string, Column> columns;
    std::unordered_map<std::string_view, std::pair<Column*, Level>> seen;
    for (std::size_t point = 0; point < points.size(); ++point) {
        for_each_member(points[point], [&](std::string_view member) {
            auto& [column, number] = seen[member];
            if (column == nullptr) {
                const auto parsed = decode<Settings>("{" + std::string(member) + "}");
                column = &columns[parsed.begin()->first];
                column->of_point.resize(points.size());
                number = column->values.size();
                column->values.emplace_back(parsed.begin()->second);
            }
            column->of_point[point] = number;
        });
    }
    return columns;
}

/// Renumbers the column's points by the axis.
Axis sort_into_axis(const std::string& name, Column& column) {
    std::vector<Level> order;
    std::vector<bool> is_used(column.values.size());
    for (const Level number : column.of_point) {
        if (!is_used[number]) {
            is_used[number] = true;
            order.push_back(number);
        }
    }
    std::ranges::sort(order, {}, [&column](Level number) {
        return std::pair(number_in(column.values[number]), column.values[number]);
    });
    Axis axis{.name = name, .is_ordered = number_in(column.values[order.front()]).has_value()};
    std::vector<Level> level_of(column.values.size());
    for (const Level number : order) {
        level_of[number] = axis.values.size();
        axis.values.push_back(column.values[number]);
    }
    for (Level& number : column.of_point) {
        number = level_of[number];
    }
    return axis;
}

void add_columns(std::map<std::string, Column> columns, std::size_t points, PointTable& table) {
    std::vector<const Column*> varying;
    for (auto& [name, column] : columns) {
        if (Axis axis = sort_into_axis(name, column); axis.values.size() > 1) {
            table.axes.push_back(std::move(axis));
            varying.push_back(&column);
        } else if (const std::optional<Value>& only = axis.values.front()) {
            table.constants[name] = *only;
        }
    }
    table.levels.reserve(points * varying.size());
    for (std::size_t point = 0; point < points; ++point) {
        for (const Column* column : varying) {
            table.levels.push_back(column->of_point[point]);
        }
    }
}

} // namespace

ValueKey key_of(const std::optional<Value>& value) {
    const auto number = number_in(value);
    return {number, number ? std::nullopt : value};
}

Settings PointTable::settings(std::size_t point) const {
    Settings all = constants;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        if (const std::optional<Value>& value = axes[axis].values[row(point)[axis]]) {
            all[axes[axis].name] = *value;
        }
    }
    return all;
}

std::size_t PointTable::position_of(const std::string& name) const {
    return std::ranges::find(axes, name, &Axis::name) - axes.begin();
}

std::vector<std::optional<Value>> PointTable::values_of(const std::string& name) const {
    if (const std::size_t position = position_of(name); position < axes.size()) {
        return axes[position].values;
    }
    return {constants.contains(name) ? std::optional(constants.at(name)) : std::nullopt};
}

PointTable make_point_table(const std::vector<std::string_view>& encoded_settings,
                            std::vector<double> efficiency) {
    PointTable table{.efficiency = std::move(efficiency)};
    add_columns(read_columns(encoded_settings), encoded_settings.size(), table);
    return table;
}

PointTable part_of(const PointTable& table, const std::vector<bool>& kept) {
    PointTable part{.constants = table.constants};
    std::vector<std::size_t> points;
    double fastest = 0;
    for (std::size_t point = 0; point < kept.size(); ++point) {
        if (kept[point]) {
            points.push_back(point);
            fastest = std::max(fastest, table.efficiency[point]);
        }
    }
    std::map<std::string, Column> columns;
    for (std::size_t axis = 0; axis < table.axes.size() && !points.empty(); ++axis) {
        Column& column = columns[table.axes[axis].name] = {.values = table.axes[axis].values};
        for (const std::size_t point : points) {
            column.of_point.push_back(table.row(point)[axis]);
        }
    }
    for (const std::size_t point : points) {
        part.efficiency.push_back(fastest > 0 ? table.efficiency[point] / fastest : 0);
    }
    add_columns(std::move(columns), points.size(), part);
    return part;
}

} // namespace crosstune::analysis
