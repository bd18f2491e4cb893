#pragma once

#include "schema/reports/imports.hpp"
#include "server/scheduler/moment.hpp"
#include "server/store/bearer.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::imports {

/// Adds what another database has measured, as if its agents had sent it here: rounds are judged
/// anew, jobs that were carried there end, and cross-application is queued. What it imported from
/// files comes too. What is stored already is skipped. Throws InputError, and Forbidden.
ImportedFile merge_database(store::Connection& db, const scheduler::Moment& moment,
                            store::Connection& foreign, const std::string& name,
                            const store::Bearer& who);

} // namespace crosstune::imports
