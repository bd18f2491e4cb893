// The settings for a kernel, problem and platform: its own best, or else a fall-back.
#pragma once

#include "server/queries/settings_files/settings_indexes.hpp"

namespace crosstune::queries {

/// Throws NotFound for an unknown kernel, and where no settings can be given.
LookUpReport look_up_best(store::Connection& db, SettingsIndexes& indexes,
                          const LookUpRequest& request);

} // namespace crosstune::queries
