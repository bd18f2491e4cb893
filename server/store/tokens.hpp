// Tokens are stored only as hashes.
#pragma once

#include "server/store/sqlite.hpp"

#include <filesystem>

namespace crosstune {

/// Writes a new admin token to `file`, replacing the old one, unless it holds a valid token.
void ensure_admin_token(Connection& db, const std::filesystem::path& file);

bool is_valid_token(Connection& db, std::string_view token);

} // namespace crosstune
