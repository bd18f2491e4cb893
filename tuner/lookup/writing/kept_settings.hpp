// Picks, from all that was measured, the few settings that a look-up or a trial could answer with.
#pragma once

#include "tuner/analysis/advice/efficiency_table.hpp"
#include "tuner/lookup/settings_index.hpp"

namespace crosstune::lookup {

/// The settings of one problem that are kept, each with a figure for every platform that has one.
struct KeptSettings {
    /// By platform, the best first.
    std::map<std::string, std::vector<std::pair<Settings, double>>> ranked;
};

/// As a file has it. Four digits keep the file small. What works never becomes 0, and only a best
/// is 1.
double rounded_efficiency(double efficiency);

/// `outline` has the spaces, the platforms and the variants. `wanted` are kept whatever their
/// figures.
KeptSettings settings_to_keep(const analysis::EfficiencyTable& table, const SettingsIndex& outline,
                              const std::vector<Settings>& wanted);

} // namespace crosstune::lookup
