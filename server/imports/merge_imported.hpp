#pragma once

#include "server/imports/import_log.hpp"

namespace crosstune::imports {

/// Adds the results that another database imported from files, as if those files were imported
/// here. Adds what was done to `report`, and returns the ids of the rows. Throws InputError.
IdRanges merge_imported(store::Connection& db, store::Connection& foreign, ImportedFile& report,
                        std::int64_t now_ms);

} // namespace crosstune::imports
