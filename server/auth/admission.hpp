// Which caller may use which route.
#pragma once

#include "server/auth/token_cache.hpp"
#include "server/routes/route.hpp"

namespace crosstune {

/// Throws Unauthorized without a valid token, and Forbidden if its role is the wrong one.
Bearer admit(TokenCache& token_cache, Access access, const std::string& token,
             bool may_read_openly);

/// Whoever can open the database's file may do anything, under their login.
Bearer local_user();

} // namespace crosstune
