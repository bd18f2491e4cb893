#pragma once

#include "server/routes/route.hpp"

namespace crosstune::routes {

/// Throws InputError for a key that openapi.json does not give the route. Passing over a misspelt
/// one would answer another question than was asked.
void check_query_keys(const Route& route, const Query& query);

} // namespace crosstune::routes
