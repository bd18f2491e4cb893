#pragma once

#include "schema/settings_file.hpp"

namespace crosstune::lookup {

/// Fills in `losses` and `trusted`. Each platform's results are left out in turn, each step
/// answers without them, and they then judge the answer. One that they did not measure is no trial.
/// Of very many results, a sample is left out.
void run_trials(SettingsFile& file);

} // namespace crosstune::lookup
