// Portability efficiency from plain figures, for results that come without their settings.
#pragma once

#include "schema/reports/scores.hpp"

namespace crosstune::analysis {

/// The destination's performance with the source's best settings.
struct CrossPerformance {
    std::string source;
    std::string destination;
    /// Higher is better; nothing means that the settings failed there.
    std::optional<double> value;
};

/// Each cell is a share of the best seen on its destination, whichever settings gave that. Pairs
/// that are not listed are missing, and a platform where its own settings fail is left out.
/// Throws InputError for a destination that has results but none with its own settings.
PortabilityScore score_portability(const std::vector<CrossPerformance>& performances);

} // namespace crosstune::analysis
