// What was measured, condensed for the dashboard and for `explain`. The size of an answer hardly
// depends on how many measurements there are.
#pragma once

#include "schema/reports/explanation.hpp"
#include "schema/reports/summary.hpp"
#include "server/queries/overviews/series_tables.hpp"

namespace crosstune::queries {

class Summaries;

/// A platform's points, and which of them a question is about.
struct LimitedSpace {
    store::Series series;
    std::shared_ptr<const MeasuredSpace> space;
    std::vector<bool> within;
};

/// For the platforms that have points.
std::vector<LimitedSpace> spaces_of(store::Connection& db, SeriesTables& tables,
                                    const Selection& selection, const ParameterLimits& limits);

/// Of all the platforms, in the order of their names.
std::vector<std::string> parameters_of(const std::vector<LimitedSpace>& spaces);

/// Throws InputError if a limit is on a parameter that no platform has.
SummaryReport summarise(store::Connection& db, SeriesTables& tables, const Selection& selection,
                        const ParameterLimits& limits);

/// Which parameters matter on each platform.
ExplanationReport explain_selection(store::Connection& db, SeriesTables& tables,
                                    const Selection& selection, const ParameterLimits& limits);

HeatMap heat_map_of(const std::vector<LimitedSpace>& spaces, const std::string& x,
                    const std::string& y);

/// For the selection's problem, on these platforms or else on all.
HistoryReport history_of(store::Connection& db, const Selection& selection, bool all_platforms);

/// Of the latest version of every kernel that declares its work and is not itself a roof.
RatesReport list_rates(store::Connection& db, Summaries& summaries);

} // namespace crosstune::queries
