#pragma once

#include "server/queries/selection.hpp"
#include "tuner/analysis/advice/efficiency_table.hpp"

namespace crosstune {

/// Over the subject's platforms that have a best; throws NotFound if none has. The subject must
/// outlive it.
EfficiencyTable efficiency_table_of(Connection& db, const Subject& subject);

/// These throw NotFound if a platform that was asked for has no best, or there is too little to
/// compare.
AdviceReport advice_for(Connection& db, Subject subject, const std::string& source,
                        const std::vector<std::string>& destinations, double threshold);
PortableReport portable_for(Connection& db, const Subject& subject, double threshold);

} // namespace crosstune
