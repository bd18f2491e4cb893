#include "server/queries/overviews/overviews.hpp"
#include "system/text.hpp"
#include "tuner/analysis/limits.hpp"

#include <set>

namespace crosstune::queries {

std::vector<LimitedSpace> spaces_of(store::Connection& db, SeriesTables& tables,
                                    const Selection& selection, const ParameterLimits& limits) {
    std::vector<LimitedSpace> spaces;
    for (const store::Series& series : selection.series) {
        if (const auto space = tables.space(db, selection.stored, series); !space->points.empty()) {
            spaces.push_back({series, space,
                              analysis::points_within(limits, space->table, space->points.size())});
        }
    }
    return spaces;
}

std::vector<std::string> parameters_of(const std::vector<LimitedSpace>& spaces) {
    std::set<std::string> names;
    for (const LimitedSpace& limited : spaces) {
        const analysis::PointTable& table = limited.space->table;
        for (const auto& own : {names_of(table.axes), keys_of(table.constants)}) {
            names.insert(own.begin(), own.end());
        }
    }
    return {names.begin(), names.end()};
}

} // namespace crosstune::queries
