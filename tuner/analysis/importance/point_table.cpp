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
    const bool some_lack_it = std::ranges::count(column.of_point, 0U) > 0;
    for (Level number = some_lack_it ? 0 : 1; number < column.values.size(); ++number) {
        order.push_back(number);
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

} // namespace

PointTable make_point_table(const std::vector<std::string_view>& encoded_settings,
                            std::vector<double> efficiency) {
    PointTable table{.efficiency = std::move(efficiency)};
    std::map<std::string, Column> columns = read_columns(encoded_settings);
    std::vector<const Column*> varying;
    for (auto& [name, column] : columns) {
        if (Axis axis = sort_into_axis(name, column); axis.values.size() > 1) {
            table.axes.push_back(std::move(axis));
            varying.push_back(&column);
        }
    }
    table.levels.reserve(encoded_settings.size() * varying.size());
    for (std::size_t point = 0; point < encoded_settings.size(); ++point) {
        for (const Column* column : varying) {
            table.levels.push_back(column->of_point[point]);
        }
    }
    return table;
}

} // namespace crosstune::analysis
