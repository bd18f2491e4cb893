// Whether to keep, switch or retune settings on a move, and which settings suit all platforms.
#pragma once

#include "tuner/analysis/advice/efficiency_table.hpp"

namespace crosstune::analysis {

/// The move from the table's platform at `source` to each of the others.
/// Fills all but the kernel, version and problem.
AdviceReport advise(const EfficiencyTable& table, std::size_t source, double threshold);

/// Settings for all the table's platforms at once. Fills all but the kernel, version and problem.
PortableReport most_portable(const EfficiencyTable& table, double threshold);

struct Cover {
    /// Positions among the sets.
    std::vector<std::size_t> chosen;
    bool minimal = true;
};

/// The fewest of `sets` that together have every element that any has. Of equal sets, the first.
Cover smallest_cover(const std::vector<std::vector<bool>>& sets);

} // namespace crosstune::analysis
