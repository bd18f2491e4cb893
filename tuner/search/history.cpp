#include "tuner/search/history.hpp"

#include "tuner/expression/numeric.hpp"

#include <algorithm>
#include <cmath>

namespace crosstune::search {
namespace {

struct Match {
    std::uint32_t digit = 0;
    bool exact = true;
};

std::optional<Match> nearest_value(const Parameter& parameter, const Value& given) {
    std::optional<Match> nearest;
    double least = HUGE_VAL;
    const std::string text = to_text(given);
    for (std::uint32_t digit = 0; digit < parameter.values.size(); ++digit) {
        const Value& value = parameter.values[digit];
        const double distance =
            std::abs(expression::numeric_value(value) - expression::numeric_value(given));
        if (distance == 0 || (std::isnan(distance) && to_text(value) == text)) {
            return Match{digit, true};
        }
        if (distance < least) {
            least = distance;
            nearest = Match{digit, false};
        }
    }
    return nearest;
}

/// One parameter of the space, as a history has it.
class Column {
public:
    Column(const Parameter& parameter, const History& history)
        : parameter_(parameter), position_(std::ranges::find(history.parameters, parameter.name) -
                                           history.parameters.begin()) {}

    std::optional<Match> match(const History::Row& row) {
        if (position_ >= row.values.size()) {
            const auto preferred = nearest_value(parameter_, parameter_.preferred);
            return Match{preferred ? preferred->digit : 0};
        }
        const auto [entry, is_new] = matches_.try_emplace(row.values[position_]);
        if (is_new) {
            entry->second = nearest_value(parameter_, entry->first);
        }
        return entry->second;
    }

private:
    const Parameter& parameter_;
    std::size_t position_;
    std::map<Value, std::optional<Match>> matches_;
};

} // namespace

void add_row(History& history, const Settings& settings, double time_ns,
             std::optional<double> power_w) {
    if (history.rows.empty()) {
        history.parameters = keys_of(settings);
    }
    if (std::ranges::equal(settings, history.parameters, {}, &Settings::value_type::first)) {
        History::Row& row = history.rows.emplace_back(History::Row{{}, time_ns, power_w});
        std::ranges::transform(settings, std::back_inserter(row.values),
                               &Settings::value_type::second);
    }
}

std::vector<Observation> observations_in(const space::Space& space, const History& history,
                                         const statistics::Costs& costs) {
    std::vector<Column> columns;
    bool overlaps = false;
    for (const Parameter& parameter : space.parameters()) {
        columns.emplace_back(parameter, history);
        overlaps = overlaps || contains(history.parameters, parameter.name);
    }
    if (!overlaps) {
        return {};
    }
    // Time stands in for energy where power was not measured throughout.
    const bool has_power = std::ranges::all_of(
        history.rows, [](const History::Row& row) { return row.power_w || row.time_ns == 0; });
    /// For each point, whether its row is inexact and what it cost: the lower the better.
    space::PointMap<std::pair<bool, double>> rows;
    for (const History::Row& row : history.rows) {
        space::Point point;
        bool inexact = false;
        for (Column& column : columns) {
            if (const auto match = column.match(row)) {
                point.push_back(match->digit);
                inexact = inexact || !match->exact;
            }
        }
        if (point.size() == columns.size()) {
            const statistics::Cost cost =
                costs.of(costs.reads_settings() ? space.settings(point) : Settings{}, row.time_ns,
                         has_power ? row.power_w : 1.0);
            const std::pair rank{inexact, cost.value_or(HUGE_VAL)};
            auto& held = rows.try_emplace(std::move(point), rank).first->second;
            held = std::min(held, rank);
        }
    }
    std::vector<Observation> observations;
    for (const auto& [point, rank] : rows) {
        observations.push_back(
            {point, rank.second < HUGE_VAL ? statistics::Cost(rank.second) : std::nullopt});
    }
    std::ranges::sort(observations, is_better);
    return observations;
}

} // namespace crosstune::search
