// What is stored of an application: the context of its latest round lists its regions, each of
// which is a kernel of its own.
#pragma once

#include "server/queries/results/selection.hpp"

namespace crosstune::queries {

/// Nothing unless the series is an application's, and has a round.
std::optional<ApplicationReport> application_report(store::Connection& db, std::int64_t series);

struct RegionSeries {
    RegionReport report;
    store::StoredKernel stored;
    store::Series series;
};

/// Those of its regions that have results on its platform.
std::vector<RegionSeries> regions_of(store::Connection& db, const store::Series& application);

/// The file that the preloaded library reads: of one application, or with no name of all.
std::string launch_plans(store::Connection& db, const std::string& name);

/// Throws InputError for an application, naming its regions, which are what can be asked about.
void refuse_application(store::Connection& db, const Selection& selection);

} // namespace crosstune::queries
