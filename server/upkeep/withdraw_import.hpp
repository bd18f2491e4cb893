// Undoes an import or a merge. Nothing is lost: undoing the withdrawal puts every row back.
#pragma once

#include "schema/reports/upkeep.hpp"
#include "server/store/bearer.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::upkeep {

/// Rows that another import holds too stay. Throws NotFound, InputError, and Forbidden unless the
/// import is the bearer's own or the bearer is an admin.
Withdrawal withdraw_import(store::Connection& db, const ImportWithdrawRequest& request,
                           const store::Bearer& who, std::int64_t now_ms);

} // namespace crosstune::upkeep
