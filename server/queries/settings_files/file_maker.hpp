// A summary table as a settings file, which is the same in whatever order the table was filled.
#pragma once

#include "server/queries/settings_files/summary_table.hpp"

namespace crosstune::queries {

/// Without `changed_at`.
SettingsFile file_of(const SummaryTable& table, const FileScope& scope);

/// The steps of every range that was swept.
std::vector<RangeReport> ranges_of(const SummaryTable& table);

} // namespace crosstune::queries
