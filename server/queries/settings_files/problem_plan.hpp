// What choosing one problem's settings needs from the rest of the table.
#pragma once

#include "server/queries/settings_files/summary_table.hpp"

namespace crosstune::queries {

/// The arguments of `keep_settings`.
struct ProblemPlan {
    std::shared_ptr<const Outline> outline;
    WrongSettings wrong;
    std::vector<Settings> wanted;
    /// With its basis, and its current series.
    ProblemSummary summary;
};

/// Nothing if the problem's settings were chosen from just these.
std::optional<ProblemPlan> plan_problem(const SummaryTable& table, std::size_t position);

} // namespace crosstune::queries
