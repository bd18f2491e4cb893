// The record of who submitted, cancelled or changed what.
#pragma once

#include "schema/reports/tokens.hpp"
#include "server/store/bearer.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::store {

/// Call it in the transaction that does what `action` says.
void record_action(Connection& db, const Bearer& who, std::int64_t now_ms,
                   const std::string& action);

/// The latest entries before the one with that id; with a `who`, only that name's.
AuditReport read_audit(Connection& db, const std::string& who, std::int64_t before,
                       std::int64_t limit);

} // namespace crosstune::store
