// Carrying results from elsewhere into the space that is being searched.
#pragma once

#include "tuner/search/strategy.hpp"
#include "tuner/statistics/objective.hpp"

namespace crosstune::search {

inline constexpr std::size_t max_history_rows = 2000;

/// Of rows ranked from the best down: the best half of what is allowed, and an even sample of the
/// rest. That bounds what a job carries.
template <class Row>
std::vector<Row> thinned(std::vector<Row> ranked) {
    if (ranked.size() > max_history_rows) {
        constexpr std::size_t half = max_history_rows / 2;
        for (std::size_t i = 1; i < half; ++i) {
            std::swap(ranked[half + i], ranked[half + i * (ranked.size() - half) / half]);
        }
        ranked.resize(max_history_rows);
    }
    return ranked;
}

/// The first row decides which parameters the history has, and a row with others is left out.
void add_row(History& history, const Settings& settings, double time_ns,
             std::optional<double> power_w = {});

/// The history's rows as points with the space's values, the best first. A number that the space
/// lacks becomes the nearest that it has, unless that point has a row of its own; a parameter that
/// the history lacks takes its preferred value. Empty if they have no parameter in common.
std::vector<Observation> observations_in(const space::Space& space, const History& history,
                                         const statistics::Costs& costs = {});

} // namespace crosstune::search
