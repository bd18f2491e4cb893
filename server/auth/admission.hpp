// Which caller may use which route.
#pragma once

#include "server/auth/token_cache.hpp"
#include "server/routes/route.hpp"

namespace crosstune::auth {

/// Throws Unauthorized without a valid token, and Forbidden if its role is the wrong one.
store::Bearer admit(TokenCache& token_cache, routes::Access access, const std::string& token,
                    bool may_read_openly);

/// Whoever can open the database's file may do anything, under their login.
store::Bearer local_user();

} // namespace crosstune::auth
