#include "tuner/search/recording.hpp"

#include <algorithm>
#include <set>

namespace crosstune::search {
namespace {

void add_widening(History& history, const exchange::ResultRow& result) {
    std::vector<std::string>& names = history.parameters;
    History::Row row{std::vector<Value>(names.size(), std::string()),
                     result.status == Status::ok ? result.cost() : 0};
    for (const auto& [name, value] : result.settings) {
        const std::size_t position = std::ranges::find(names, name) - names.begin();
        if (position == names.size()) {
            names.push_back(name);
            row.values.emplace_back();
            for (History::Row& earlier : history.rows) {
                earlier.values.emplace_back(std::string());
            }
        }
        row.values[position] = value;
    }
    history.rows.push_back(std::move(row));
}

/// Values are sorted, so that a strategy learns nothing from the order of the file.
std::vector<Parameter> parameters_of(const History& history) {
    std::vector<Parameter> parameters;
    for (std::size_t i = 0; i < history.parameters.size(); ++i) {
        std::set<Value> values;
        for (const History::Row& row : history.rows) {
            values.insert(row.values[i]);
        }
        std::vector<Value> listed(values.begin(), values.end());
        parameters.push_back(Parameter{history.parameters[i], std::move(listed), *values.begin()});
    }
    return parameters;
}

} // namespace

std::vector<History> read_histories(const exchange::ByteSource& source, const std::string& name,
                                    std::vector<std::string>& warnings,
                                    const std::vector<ColumnUse>& columns) {
    std::map<std::tuple<std::string, std::string, Problem>, History> by_series;
    const exchange::ReadSummary summary = exchange::read_results(
        source, name,
        [&by_series](const exchange::ResultRow& row) {
            add_widening(by_series[{row.kernel, row.platform, row.problem}], row);
        },
        columns);
    std::ranges::copy(summary.warnings, std::back_inserter(warnings));
    if (by_series.empty()) {
        throw InputError(name + ": it holds no results");
    }
    std::vector<History> histories;
    for (auto& [series, history] : by_series) {
        const auto& [kernel, platform, problem] = series;
        std::vector<std::string> parts{kernel, platform, to_text(problem)};
        std::erase(parts, "");
        history.name = by_series.size() == 1 ? name : name + ": " + join(parts, " ");
        histories.push_back(std::move(history));
    }
    return histories;
}

Recording::Recording(const History& history) : space_(list_points(history)) {}

space::Space Recording::list_points(const History& history) {
    std::vector<Parameter> parameters = parameters_of(history);
    std::vector<space::Point> points;
    for (const History::Row& row : history.rows) {
        space::Point point;
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            const std::vector<Value>& values = parameters[i].values;
            point.push_back(std::ranges::lower_bound(values, row.values[i]) - values.begin());
        }
        const auto [entry, is_new] = times_.try_emplace(point);
        if (is_new) {
            points.push_back(std::move(point));
        }
        if (row.time_ns > 0) {
            entry->second = std::min(entry->second.value_or(row.time_ns), row.time_ns);
            optimum_ns_ = optimum_ns_ > 0 ? std::min(optimum_ns_, row.time_ns) : row.time_ns;
        }
    }
    if (optimum_ns_ == 0) {
        throw InputError(history.name + ": no variant in it is correct, so it has no optimum");
    }
    return {std::move(parameters), std::move(points)};
}

} // namespace crosstune::search
