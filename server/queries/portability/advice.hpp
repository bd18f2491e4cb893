// Advice on a move between platforms, and settings for several at once, from stored results.
#pragma once

#include "server/queries/results/selection.hpp"
#include "tuner/analysis/advice/efficiency_table.hpp"

namespace crosstune::queries {

/// Over the selected platforms that have a best; throws NotFound if none has. The selection must
/// outlive it.
analysis::EfficiencyTable efficiency_table_of(store::Connection& db, const Selection& selection);

/// These throw NotFound if a platform that was asked for has no best, or there is too little to
/// compare.
AdviceReport advice_for(store::Connection& db, Selection selection, const std::string& source,
                        const std::vector<std::string>& destinations, double threshold);
PortableReport portable_for(store::Connection& db, const Selection& selection, double threshold);

} // namespace crosstune::queries
