// Tokens are stored only as hashes. Each is 256 random bits, so a fast hash is enough.
#pragma once

#include "schema/reports/tokens.hpp"
#include "server/store/database/sqlite.hpp"

#include <filesystem>

namespace crosstune::store {

/// Unless `file` holds the admin token that was written there, revokes that one and writes another.
void ensure_admin_token(Connection& db, const std::filesystem::path& file);

/// Throws InputError.
NewToken create_token(Connection& db, const TokenRequest& request, std::int64_t now_ms);

/// Throws NotFound.
TokenEntry revoke_token(Connection& db, std::int64_t id);

std::map<std::string, TokenEntry> tokens_by_hash(Connection& db);
/// Oldest first.
std::vector<TokenEntry> list_tokens(Connection& db);

} // namespace crosstune::store
