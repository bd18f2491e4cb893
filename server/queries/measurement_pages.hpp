// Single measurements, filtered and sorted, a page at a time.
#pragma once

#include "schema/reports/summary.hpp"
#include "server/queries/overviews/series_tables.hpp"

namespace crosstune::queries {

/// `time` puts the fastest first and failures last.
enum class MeasurementOrder : std::uint8_t { oldest, newest, time };
inline std::vector<std::string> names_of_values(MeasurementOrder /*tag*/) {
    return {"oldest", "newest", "time"};
}

struct MeasurementFilter {
    /// Empty for all.
    std::vector<Status> statuses;
    ParameterLimits limits;

    [[nodiscard]] bool allows(Status status) const {
        return statuses.empty() || contains(statuses, status);
    }
};

struct PageRequest {
    MeasurementFilter filter;
    /// Values that the settings must have, compared as those of a ParameterLimit are.
    Settings settings;
    MeasurementOrder order = MeasurementOrder::oldest;
    /// The id of the last measurement on the page before. Unlike an offset, it repeats and skips
    /// nothing when measurements arrive between two pages.
    std::optional<std::int64_t> after;
    std::size_t skip = 0;
    std::size_t limit = 100;
};

/// Throws InputError if there is no measurement `after`.
MeasurementPage page_of(store::Connection& db, SeriesTables& tables, const Selection& selection,
                        const PageRequest& request);

/// From the latest measurement of the settings that has each metric.
Metrics metrics_of(store::Connection& db, const store::Series& series, const Settings& settings);

} // namespace crosstune::queries
