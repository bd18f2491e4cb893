#pragma once

#include "schema/reports/upkeep.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::upkeep {

/// Reads the whole file. Damage is a finding, and is not thrown.
IntegrityReport check_integrity(store::Connection& db);

} // namespace crosstune::upkeep
