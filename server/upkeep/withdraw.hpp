// Sets a faulty node's results aside. Bests and matrices then follow from what is left.
#pragma once

#include "schema/reports/upkeep.hpp"
#include "server/store/bearer.hpp"
#include "server/store/database/database.hpp"

namespace crosstune::upkeep {

/// Throws NotFound if the node has no results in that time.
Withdrawal withdraw(store::Database& database, const WithdrawRequest& request,
                    const store::Bearer& who, std::int64_t now_ms);

/// Adds the swept measurements with these ids, which a merge brought, to the withdrawal.
void withdraw_merged(store::Connection& db, std::int64_t first_id, std::int64_t last_id,
                     Withdrawal& withdrawal, std::int64_t now_ms);

/// Puts every row back as it was, those of an import too. Throws NotFound, and Conflict.
Withdrawal undo_withdrawal(store::Connection& db, std::int64_t id, std::int64_t now_ms);

WithdrawalsReport list_withdrawals(store::Connection& db);

} // namespace crosstune::upkeep
